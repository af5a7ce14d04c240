"""Timing a peer's fit in its own program, without its start-up or its reading of the data.

Environment variables say where the programs are: WORKBENCH_RSCRIPT (with the packages C50 and
Cubist), WORKBENCH_WEKA_JAR, and WORKBENCH_ORANGE_PYTHON.
"""

import os
import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def _saved(frame):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder) / "table.csv", index=False)
        yield str(Path(folder) / "table.csv")


def _output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def r_seconds(frame, package, fit):
    """``fit`` is an R expression in the inputs ``x`` and the target ``y``."""
    script = (
        f"suppressMessages(library({package}));"
        "d <- read.csv(commandArgs(TRUE)[1], stringsAsFactors=TRUE);"
        f"y <- d$y; x <- d[names(d) != 'y']; cat(system.time({fit})[['elapsed']])"
    )
    with _saved(frame) as path:
        return float(_output(os.environ["WORKBENCH_RSCRIPT"], "-e", script, path))


def weka_seconds(frame, classifier):
    """The last column is the target."""
    jars = str(Path(os.environ["WORKBENCH_WEKA_JAR"]).with_name("*"))
    with _saved(frame) as path:
        printed = _output("java", "-Xmx8g", "-cp", jars, classifier, "-t", path, "-no-cv")
    return float(re.search(r"Time taken to build model: ([\d.]+)", printed).group(1))


def orange_seconds(frame, learner):
    """``learner`` is an expression such as ``Orange.classification.CN2Learner()``."""
    script = (
        "import sys, time, pandas, Orange;"
        "t = Orange.data.table_from_frame(pandas.read_csv(sys.argv[1], dtype={'y': 'category'}));"
        "a = t.domain.attributes; t = t.transform(Orange.data.Domain(a[:-1], a[-1]));"
        f"started = time.perf_counter(); {learner}(t); print(time.perf_counter() - started)"
    )
    with _saved(frame) as path:
        return float(_output(os.environ["WORKBENCH_ORANGE_PYTHON"], "-c", script, path))
