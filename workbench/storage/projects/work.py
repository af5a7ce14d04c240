"""A project as the window holds it."""

import hashlib
from dataclasses import field
from pathlib import Path

from workbench.data.records import Record, pack
from workbench.engine.sharing.held_files import HeldFile
from workbench.engine.sharing.run_result import RunResult
from workbench.engine.sharing.shared_data import SharedData
from workbench.storage.projects.stored import Arrangement, StoredSetup


class Work(Record):
    """``notes`` say what could not be restored in full. ``revision`` is that of the project file
    which the work came from. ``lost`` brings a worker the working files that have been deleted."""

    data: SharedData
    runs: list[RunResult]
    setup: StoredSetup = field(default_factory=StoredSetup)
    arrangement: Arrangement = field(default_factory=Arrangement)
    notes: list[str] = field(default_factory=list)
    revision: str = ""
    lost: list[HeldFile] = field(default_factory=list)


def views_file(run: RunResult) -> Path:
    """Where a run's default views are kept once drawn. Several runs can share a model."""
    digest = hashlib.sha256(pack(run.spec).text.encode()).hexdigest()[:8]
    model = Path(run.model_file)
    return model.with_stem(f"{model.stem}-{digest}")
