"""The files in the temporary folder that the open project is made of."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from workbench.engine.processes import leftovers
from workbench.engine.sharing.held_files import HeldFile
from workbench.engine.sharing.run_result import RunResult
from workbench.engine.sharing.shared_data import SharedData
from workbench.errors import WorkbenchError
from workbench.gui.state.jobs import Jobs
from workbench.storage.projects.work import views_file


class WorkingFiles:
    """Holds them open, and puts back any that have been deleted before a worker needs them."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs, jobs.prepare = jobs, self._put_back
        self._held: dict[Path, HeldFile] = {}
        self._folders: set[Path] = set()

    def hold(self, tables: Iterable[SharedData], runs: Iterable[RunResult]) -> None:
        """These, and no others."""
        tables, paths = list(tables), set()
        for run in runs:
            tables += [run.data, run.prepared, run.viewed, run.tested]
            paths.add(Path(run.model_file))
            if run.unavailable:  # its views cannot be drawn again
                paths.add(views_file(run))
        for data in [*tables, *(table.as_read for table in tables)]:
            paths.update(map(Path, filter(None, [*data.files, data.weights_file, data.kept_file])))
            if data.origin and Path(data.origin.path).is_relative_to(self._jobs.scratch):
                paths.add(Path(data.origin.path))  # pasted text
        self._held = {path: file for path, file in self._held.items() if path in paths}
        for path in paths - self._held.keys():
            with suppress(OSError):
                self._held[path] = HeldFile(path)
                self._folders.add(path.parent)

    def lost(self) -> list[HeldFile]:
        return [file for path, file in self._held.items() if not path.exists()]

    def remove_unused(self) -> None:
        """Leave no copy of an earlier project."""
        used = {path.parent for path in self._held}
        unused, self._folders = self._folders - used, used
        self._jobs.submit(self._jobs.viewer, leftovers.remove_folders, list(unused))

    def _put_back(self) -> None:
        with suppress(OSError, WorkbenchError):  # the job that needs them says what is wrong
            for file in self.lost():
                file.put_back()
