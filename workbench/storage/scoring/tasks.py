"""The window's scoring jobs. A model is a finished run's, or the path of a model file."""

from pathlib import Path
from typing import Any

from workbench.api.context import Progress
from workbench.data.readers import table
from workbench.engine.models.fitted import FittedModel
from workbench.engine.processes.worker_process import Host
from workbench.engine.sharing.run_result import ModelRef
from workbench.engine.tasks.run_tasks import reopened
from workbench.storage import scoring
from workbench.storage.scoring import folders
from workbench.storage.scoring.results import Preview, Scored, Unusable, UnusableColumnsError


def preview(host: Host, model: ModelRef | Path, source: Path, options: dict[str, Any]) -> Preview:
    return scoring.preview(_model(host, model), source, progress=_reporter(host), **options)


def score(
    host: Host, model: ModelRef | Path, source: Path, output: Path, options: dict[str, Any]
) -> Scored:
    return scoring.score(_model(host, model), source, output, progress=_reporter(host), **options)


def score_folder(
    host: Host, model: ModelRef, source: str, output: str, scheduler: str | None, accept: bool
) -> Scored | list[Unusable]:
    """Gives the refused columns, if there are any, for the user to decide on."""
    fitted = _model(host, model)
    try:
        return folders.score_folder(
            fitted, source, output, scheduler=scheduler, progress=host.report, accept=accept
        )
    except UnusableColumnsError as error:
        return list(error.columns)


def _model(host: Host, model: ModelRef | Path) -> FittedModel | Path:
    return model if isinstance(model, Path) else reopened(host, model).run.model


def _reporter(host: Host) -> table.Progress:
    return lambda share, text: host.report(Progress(share, text))
