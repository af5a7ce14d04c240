"""What the host says about a run, whatever its task."""

from workbench.data.records import Record


class Report(Record):
    """``notes`` say what was done to the data. ``cautions`` come from outside the scores."""

    method: str
    notes: list[str]
    cautions: list[str]

    @property
    def headline(self) -> str:
        """The result in one plain sentence."""
        raise NotImplementedError

    @property
    def score(self) -> str:
        """The main figure, in a few characters."""
        raise NotImplementedError

    @property
    def warnings(self) -> list[str]:
        return self.cautions

    def __repr__(self) -> str:
        return f"<{self.method}: {self.headline}>"


class OwnReport(Report):
    """For a task without scores, in the model's own words."""

    sentence: str
    figure: str

    @property
    def headline(self) -> str:
        return self.sentence

    @property
    def score(self) -> str:
        return self.figure
