"""No work is lost unasked, and none follows the user into another project."""

import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from PySide6.QtGui import QGuiApplication

import workbench as wb
from tests.gui.test_projects import answer, save
from tests.gui.test_sources import use_menu
from tests.support import mixed_table, write_plugin
from workbench.gui.state import scratch
from workbench.gui.state.jobs import Jobs
from workbench.gui.state.setup import Setup
from workbench_resources import SAMPLES

IRIS = SAMPLES[1].path
FULL_DISK = """
import errno
from workbench.data.records import Packed

write = Packed.write

def write_unless_full(self, path):
    if (path.parent.parent / "full").exists():
        raise OSError(errno.ENOSPC, "No space left on device")
    write(self, path)

Packed.write = write_unless_full
"""
HOLDING = """
import sys
from pathlib import Path
from workbench.gui.state.scratch import lock_of

lock = lock_of(Path(sys.argv[1]))
print(lock.tryLock(0), flush=True)
input()
"""


@pytest.fixture
def customers(tmp_path):
    frame = mixed_table(60, classes=2)
    frame.insert(0, "surname", ["Confidential", "Private"] * 30)
    frame.to_csv(tmp_path / "customers.csv", index=False)
    return tmp_path / "customers.csv"


def work_on(analyst, path):
    analyst.open(path)
    analyst.session.recipe.add(wb.step("scale"))
    analyst.settle()
    analyst.run()


def n_runs(path):
    with zipfile.ZipFile(path) as zipped:
        return sum(name.startswith("model") and name.endswith("json") for name in zipped.namelist())


def test_a_project_that_another_window_saved_is_replaced_only_on_request(start, tmp_path):
    first, second, path = start(), start(), tmp_path / "work.wbp"
    first.open(IRIS)
    save(first, path)
    second.open(path)
    os.utime(path, (0, 0))  # as a sync program might, which changes nothing
    first.run()
    first.run()
    save(first, path)
    second.run()
    save(second, path)
    assert second.sees("work.wbp was changed by another window")
    answer(second, "Cancel")
    assert n_runs(path) == 2 and second.window.project.is_unsaved

    save(second, path)
    answer(second, "Replace")
    second.settle()
    assert n_runs(path) == 1 and not second.window.project.is_unsaved

    first.run()
    first.window.close()
    answer(first, "Save")
    first.wait(lambda: first.window.saving.question)
    first.will_pick(tmp_path / "mine.wbp", "getSaveFileName")
    answer(first, "Save as…")
    first.wait(lambda: not first.window.isVisible())
    assert (n_runs(path), n_runs(tmp_path / "mine.wbp")) == (1, 3)


def test_a_step_is_not_given_up_unasked(analyst, customers, tmp_path):
    session = analyst.session
    analyst.open(customers)
    session.recipe.add(wb.step("scale"))
    analyst.settle()
    analyst.open(IRIS)
    answer(analyst, "Cancel")
    QGuiApplication.clipboard().setText("a\tb\n1\t2\n")
    use_menu(analyst, "Paste table")
    analyst.settle()
    answer(analyst, "Cancel")
    assert session.data.name == "customers.csv" and session.data.recipe

    analyst.open(IRIS)
    analyst.will_pick(tmp_path / "kept.wbp", "getSaveFileName")
    answer(analyst, "Save")
    analyst.wait(lambda: session.data.name == "iris.csv")
    assert analyst.window.project.path is None and not analyst.window.project.is_unsaved
    analyst.open(tmp_path / "kept.wbp")
    assert [step.id for step in session.data.recipe] == ["scale"]


def endless(host):
    time.sleep(600)


def test_work_in_progress_is_not_stopped_unasked(analyst, customers):
    session = analyst.session
    analyst.open(customers)
    session.work("Fitting", endless, done=print)
    use_menu(analyst, "New project")
    answer(analyst, "Cancel")
    assert session.running and session.data
    use_menu(analyst, "New project")
    answer(analyst, "Stop")
    assert session.running is None and session.data is None


def test_nothing_follows_into_the_next_project(analyst, customers, tmp_path):
    session, form = analyst.session, analyst.window.techniques.target
    work_on(analyst, customers)
    analyst.type(form.folds, "3")
    session.choose(params={"kmeans": {"initial_rows": [1, 2]}}, seed=7)
    old_files = [*session.data.files, session.shown.model_file]
    analyst.open(IRIS)
    answer(analyst, "Don't save")
    analyst.settle()
    assert not (session.runs or session.shown or session.document.can_undo or session.data.recipe)
    assert (session.setup.params, session.setup.seed) == ({}, 0)
    assert form.folds.text() == str(Setup().validation.folds)
    analyst.run()
    save(analyst, tmp_path / "iris.wbp")
    with zipfile.ZipFile(tmp_path / "iris.wbp") as zipped:
        content = b"".join(map(zipped.read, zipped.namelist()))
    assert b"setosa" in content
    assert not any(word in content for word in (b"Confidential", b"surname", b"customers.csv"))
    assert not any(Path(file).exists() for file in old_files)


def test_the_same_file_stays_in_its_project_while_it_has_its_columns(analyst, customers):
    session = analyst.session
    analyst.open(customers)
    work_on(analyst, customers)
    assert len(session.document.tables) == 2  # opening it twice was no change
    customers.write_text("".join(customers.read_text().splitlines(True)[:41]))
    analyst.open(customers)
    assert (session.data.n_rows, len(session.data.recipe), len(session.runs)) == (40, 1, 1)
    shutil.copy(IRIS, customers)
    analyst.open(customers)
    answer(analyst, "Don't save")
    assert (session.data.n_rows, session.data.recipe, session.runs) == (150, (), [])


@pytest.mark.parametrize("title", ["New project", "Close project"])
def test_new_and_close_leave_an_empty_window(analyst, customers, tmp_path, title):
    window, session = analyst.window, analyst.session
    work_on(analyst, customers)
    analyst.wait(lambda: list(tmp_path.glob("autosave/*/project.zip")))
    use_menu(analyst, title)
    answer(analyst, "Cancel")
    assert session.runs
    use_menu(analyst, title)
    answer(analyst, "Don't save")
    assert window.welcome.isVisible() and not window.welcome.back.isVisible()
    assert window.windowTitle() == "Mining Workbench" and not list(tmp_path.glob("autosave/*"))
    assert not (window.columns.cards or window.history.list.cards or window.steps.list.cards)
    assert not window.data_page.table.model().rowCount() and not window.saving.close.isEnabled()
    for tab in range(window.centre.count()):
        window.turn_to(window.centre.widget(tab))
        assert not analyst.sees("customers.csv") and not analyst.sees("surname")
    work_on(analyst, IRIS)
    assert len(session.runs) == 1


def test_work_goes_on_after_the_temporary_folder_is_cleaned(analyst, customers, tmp_path):
    session = analyst.session
    work_on(analyst, customers)
    shutil.rmtree(session.jobs.scratch)
    save(analyst, tmp_path / "work.wbp")
    shutil.rmtree(session.jobs.scratch)
    analyst.press("Undo")
    analyst.run()
    assert len(session.runs) == 2 and not analyst.window.errors.text
    assert [run.is_same for run in wb.replay(tmp_path / "work.wbp")] == [True]


def test_work_is_saved_though_the_temporary_folder_is_unusable(
    plugin_folder, start, customers, tmp_path
):
    write_plugin(plugin_folder, "prior")
    (plugin_folder / "full_disk.py").write_text(FULL_DISK)
    analyst = start()
    folder, errors = analyst.session.jobs.scratch, analyst.window.errors
    work_on(analyst, customers)
    (folder / "full").touch()
    analyst.run()
    assert "disk is full" in errors.text and "Errno" not in errors.text
    save(analyst, tmp_path / "full.wbp")

    shutil.rmtree(folder)
    folder.touch()  # so that nothing can be put back
    try:
        analyst.run()
        assert errors.text.startswith("The temporary folder")
        analyst.will_pick(tmp_path / "gone.wbp", "getSaveFileName")
        use_menu(analyst, "Save project as…")
        analyst.settle()
    finally:
        folder.unlink()
    for name in ("full.wbp", "gone.wbp"):
        analyst.open(tmp_path / name)
        assert analyst.view("Rules") and [run.is_same for run in wb.replay(tmp_path / name)] == [
            True
        ]


def test_a_start_removes_only_the_files_of_windows_that_have_ended(qtbot, tmp_path, monkeypatch):
    def folder(name):
        (tmp_path / name).mkdir()
        (tmp_path / name / "table.arrow").touch()
        return tmp_path / name

    # Both have this process's id, as if it had been given out again after a restart.
    running, killed = (folder(f"{scratch.scratch_prefix()}{own}") for own in "ab")
    kept = [running, folder(f"{scratch.scratch_prefix()}no-lock"), folder("autosave")]
    ended = [killed, folder(f"mining-workbench-scratch-{2**30}-no-lock")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", HOLDING, running], **pipes) as alive,
        subprocess.Popen([sys.executable, "-c", HOLDING, killed], **pipes) as dead,
    ):
        assert alive.stdout.readline().strip() == dead.stdout.readline().strip() == b"True"
        dead.kill()
        dead.wait()
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
        jobs = Jobs()
        try:
            qtbot.waitUntil(lambda: not any(own.exists() for own in ended), timeout=30_000)
            scratch.remove_abandoned(tmp_path)
            assert set(tmp_path.iterdir()) == {*kept, jobs.scratch}
        finally:
            jobs.close()
            alive.kill()
