import multiprocessing.context
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import workbench as wb
from tests.support import mixed_table, write_plugin
from workbench.api.context import Progress
from workbench.data.writers.atomic import replacing
from workbench.engine.processes import worker as worker_module
from workbench.engine.processes.worker import Worker, catalogue
from workbench.engine.running.spec import RunSpec
from workbench.engine.sharing.shared_data import SharedData
from workbench.engine.tasks import run_tasks
from workbench.errors import WorkerError

PATIENCE = 120


@pytest.fixture
def worker(tmp_path, plugin_folder):
    made = Worker(tmp_path)
    yield made
    made.close()


@pytest.fixture
def run(worker, tmp_path):
    data = SharedData.of(wb.load(mixed_table()), tmp_path)

    def run(technique, listener=None):
        spec = RunSpec(technique)
        return worker.submit(run_tasks.run, spec, data, listener=listener)

    return run


def test_plugins_that_raise_exit_or_hang_are_disabled(worker, run, plugin_folder, monkeypatch):
    monkeypatch.setattr(worker_module, "PLUGIN_LOAD_SECONDS", 3)
    (plugin_folder / "raises.py").write_text("raise RuntimeError('bad')")
    (plugin_folder / "exits.py").write_text("import os; os._exit(7)")
    (plugin_folder / "hangs.py").write_text("import time; time.sleep(600)")
    write_plugin(plugin_folder, "works")
    disabled = worker.submit(catalogue).future.result(PATIENCE).disabled
    assert set(disabled) == {"raises.py", "exits.py", "hangs.py"}
    assert "exit code 7" in disabled["exits.py"] and "within 3 seconds" in disabled["hangs.py"]
    assert run("works").future.result(PATIENCE).report.matrix.sum() == 300


def test_a_failing_run_fails_alone(run, plugin_folder):
    write_plugin(plugin_folder, "crashes", "os._exit(9)")
    write_plugin(plugin_folder, "raises", "raise type('OwnError', (Exception,), {})('own')")
    write_plugin(plugin_folder, "works")
    with pytest.raises(WorkerError, match="exit code 9"):
        run("crashes").future.result(PATIENCE)
    with pytest.raises(WorkerError, match="OwnError: own") as raised:
        run("raises").future.result(PATIENCE)
    assert "raises.py" in raised.value.details
    assert run("works").future.result(PATIENCE).title == "Works"


def test_progress_arrives_and_stop_ends_the_work(worker, run, plugin_folder):
    body = "time.sleep(0.2); context.progress(0.5, 'Halfway'); time.sleep(600)"
    write_plugin(plugin_folder, "slow", body)
    halfway = threading.Event()
    job = run("slow", lambda progress: progress.text == "Halfway" and halfway.set())
    assert halfway.wait(PATIENCE)
    worker.stop(job)
    with pytest.raises(CancelledError):
        job.future.result(PATIENCE)
    assert worker.submit(catalogue).future.result(PATIENCE).techniques


def make_a_mess(host, output):
    (host.scratch / "half.arrow").write_text("half")
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    with replacing(output):
        host.report(Progress())
        time.sleep(600)


def have_ended(processes):
    _, alive = psutil.wait_procs(processes, timeout=0.2)
    return all(own.status() == psutil.STATUS_ZOMBIE for own in alive)


@pytest.mark.parametrize("ending", ["stop", "close"])
def test_ended_work_leaves_no_file_or_process(tmp_path, ending):
    worker, begun = Worker(tmp_path), threading.Event()
    process = psutil.Process(worker.submit(own_pid).future.result(PATIENCE))
    job = worker.submit(make_a_mess, tmp_path / "out.csv", listener=lambda _: begun.set())
    assert begun.wait(PATIENCE) and len(list(tmp_path.iterdir())) == 2
    (child,) = process.children()
    worker.stop(job) if ending == "stop" else worker.close()
    with pytest.raises(CancelledError):
        job.future.result(PATIENCE)
    worker.close()
    assert not list(tmp_path.iterdir()) and have_ended([process, child])


def echo(host, content):
    return content


def test_large_arrays_cross_whole(worker):
    numbers = np.random.default_rng(0).normal(size=(300_000, 3))
    sent = [numbers, numbers.T, numbers[:, 1], np.arange(100_000).astype(str)]
    for own, answer in zip(sent, worker.submit(echo, sent).future.result(PATIENCE), strict=True):
        np.testing.assert_array_equal(answer, own, strict=True)


def own_pid(host):
    return os.getpid()


def test_a_worker_cleans_up_and_exits_when_its_parent_is_killed(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    script = (
        "import sys, time, pathlib; from tests.engine.test_worker import Worker, make_a_mess;"
        "scratch = pathlib.Path(sys.argv[1]); say = lambda _: print(flush=True);"
        "Worker(scratch).submit(make_a_mess, scratch.with_name('out.csv'), listener=say);"
        "time.sleep(600)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, scratch],
        stdout=subprocess.PIPE,
        cwd=Path(__file__).parents[2],
    ) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    _, alive = psutil.wait_procs(children, timeout=5)
    assert children and all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert not list(tmp_path.iterdir())


def test_a_program_that_ends_without_closing_its_worker_does_not_hang():
    script = (
        "from workbench.engine.processes import worker; w = worker.Worker();"
        "from workbench.engine.tasks import run_tasks; w.submit(run_tasks.wake).future.result()"
    )
    assert subprocess.run([sys.executable, "-c", script], timeout=PATIENCE).returncode == 0


def test_shared_data_opens_as_it_was(tmp_path):
    frame = mixed_table(missing=0.2).assign(
        day=pd.date_range("2024-01-01", periods=300), code=[f"k{n}" for n in range(300)]
    )
    data = wb.load(frame)
    shared = SharedData.of(data, tmp_path)
    changed = data.with_kind("b", "nominal")
    again = SharedData.of(changed, tmp_path, shared)
    pd.testing.assert_frame_equal(shared.open().frame, data.frame)
    pd.testing.assert_frame_equal(again.open().frame, changed.frame)
    assert (again.text("day", 1), again.text("code", 2)) == ("2024-01-02", "k2")


def test_a_process_that_dies_before_it_takes_its_pipe_fails_the_job(monkeypatch):
    start, held = multiprocessing.context.SpawnProcess.start, []

    def start_as_on_windows(process):
        held.append(os.dup(process._args[0].fileno()))
        start(process)
        process.kill()

    monkeypatch.setattr(multiprocessing.context.SpawnProcess, "start", start_as_on_windows)
    worker = Worker()
    try:
        assert isinstance(worker.submit(id).future.exception(10), WorkerError)
    finally:
        os.close(held[0])
        worker.close()
