"""Opening a sample with its analysis set up."""

from workbench.gui.state.session import Session
from workbench_resources import Sample


class ReadyAnalysis:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._awaited: Sample | None = None
        session.document.opened.connect(self._follow)

    def open(self, sample: Sample) -> None:
        self._awaited = sample
        self._session.open(sample.path, target=sample.target)

    def _follow(self) -> None:
        session, sample, self._awaited = self._session, self._awaited, None
        path = session.data.origin.path if session.data and session.data.origin else None
        if sample is not None and str(sample.path) == path:
            params = session.setup.params | {sample.technique: dict(sample.params)}
            session.replace_settings(goal=sample.goal, technique=sample.technique, params=params)
            session.told.emit(sample.invitation)
