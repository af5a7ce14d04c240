"""What a project file holds. Every later release must read these records."""

from dataclasses import field
from typing import Any, ClassVar

from workbench.api.model import Advice
from workbench.api.technique import Goal, Task
from workbench.data.basket_layouts import Layout
from workbench.data.columns import Column, Note, Role
from workbench.data.readers.table import FIRST_RELEASE_READING
from workbench.data.records import Record
from workbench.engine.running.spec import RunSpec, Tuning
from workbench.engine.sharing.origin import Origin
from workbench.engine.sharing.run_result import Tab
from workbench.engine.sharing.shared_data import ShownStep
from workbench.evaluation.validation import Validation
from workbench.learning.trees.structure import EditKind
from workbench.storage.archive import Format

PROJECT_FILE = Format("project", 1)
PROJECT_SUFFIX = ".wbp"
INDEX = "project"


class StoredTable(Record):
    """``cells`` names parts, of which a later one overrides the columns that it holds. ``weights``
    and ``kept`` name a part or are empty. ``source`` is the table before the ``steps``."""

    name: str
    n_rows: int
    cells: list[str]
    weights: str
    kept: str
    columns: dict[str, Column]
    roles: dict[str, Role]
    notes: tuple[Note, ...]
    reading: dict[str, str]
    target_is_suggested: bool
    chosen_kinds: list[str]
    layout: Layout
    origin: Origin | None
    source: int | None
    steps: tuple[ShownStep, ...]

    state_version: ClassVar[int] = 2

    @classmethod
    def upgrade(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        """New rows must be read as the stored cells were, for the models that learn from them."""
        return fields | {"reading": fields["reading"] | FIRST_RELEASE_READING}

    def verify(self) -> None:
        if not self.cells or self.roles.keys() != self.columns.keys():
            raise ValueError("its columns and roles differ")
        if any(name != column.name for name, column in self.columns.items()):
            raise ValueError("a column has two names")
        if not self.columns.keys() >= set(self.chosen_kinds) and self.source is None:
            raise ValueError("a kind is chosen for no column")


class StoredRun(Record):
    """``data``, ``prepared``, ``viewed`` and ``tested`` are positions among the tables, and
    ``model``, ``report`` and ``views`` name parts."""

    spec: RunSpec
    title: str
    task: Task
    data: int
    prepared: int
    viewed: int
    tested: int
    model: str
    report: str
    views: str
    params: dict[str, Any]
    summary: dict[Any, Any]
    advice: list[Advice]
    n_rows_used: int
    tabs: list[Tab]
    seconds: float
    edit_kinds: list[EditKind]


class StoredSetup(Record):
    """The choices for the next run. ``params`` and ``tunings`` are by technique."""

    goal: Goal = "predict"
    technique: str | None = None
    params: dict[str, dict[str, Any]] = field(default_factory=dict)
    tunings: dict[str, Tuning | None] = field(default_factory=dict)
    validation: Validation = field(default_factory=Validation)
    positive: str | None = None
    layout: Layout = field(default_factory=Layout)
    seed: Any = 0


class Arrangement(Record):
    """The page on show by its title, the run and its tab by position, and the sizes of panes."""

    page: str = ""
    run: int | None = None
    tab: int = 0
    panes: dict[str, list[int]] = field(default_factory=dict)

    def verify(self) -> None:
        numbers = [self.tab, *(size for sizes in self.panes.values() for size in sizes)]
        if not all(0 <= number < 2**24 for number in numbers):
            raise ValueError("a size is out of range")


class StoredProject(Record):
    """``data`` is the position of the open table. A table's source comes before it."""

    tables: list[StoredTable]
    data: int
    runs: list[StoredRun]
    setup: StoredSetup
    arrangement: Arrangement

    def verify(self) -> None:
        used = [at for run in self.runs for at in (run.data, run.prepared, run.viewed, run.tested)]
        if not all(0 <= at < len(self.tables) for at in [self.data, *used]):
            raise ValueError("it names a table that it does not hold")
        for position, table in enumerate(self.tables):
            if table.source is not None and not (
                0 <= table.source < position and self.tables[table.source].source is None
            ):
                raise ValueError("a table has no source")
        if self.arrangement.run not in (None, *range(len(self.runs))):
            raise ValueError("it shows a run that it does not hold")
        if not all(run.tabs for run in self.runs):
            raise ValueError("a run has no views")
