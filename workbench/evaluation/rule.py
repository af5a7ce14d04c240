"""How a model turns probabilities into classes, when the user has said how."""

import numpy as np

from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.columns import counted, format_number
from workbench.data.records import Record
from workbench.data.soundness import require, require_positions, require_shape
from workbench.errors import WorkbenchError

NEVER = 2.0  # a threshold that no probability reaches


class Rule(Record):
    """Either the class ``positive`` where its probability is at least ``threshold``, and else the
    likeliest other; or, with ``costs[actual, predicted]``, the class of least expected cost.

    Classes are positions in the model's target. Of equal classes, the first wins.

    With ``top_rows``, so many rows of a table are called ``positive``. The ``threshold``, which so
    many tested rows reached, then serves only where a row is seen alone.
    """

    positive: int = 0
    threshold: float = 0.5
    costs: Floats | None = None
    top_rows: int = 0

    def verify_for(self, n_classes: int) -> None:
        require_positions([self.positive], n_classes)
        require(0 <= self.threshold <= NEVER, "its threshold is no probability")
        require(self.top_rows >= 0, "its number of top rows is negative")
        if self.costs is not None:
            require_shape((n_classes, n_classes), self.costs)

    def decide(self, probabilities: Floats) -> Ints:
        if self.costs is None:
            return self.calling(probabilities[:, self.positive] >= self.threshold, probabilities)
        expected = probabilities @ (self.costs / (np.abs(self.costs).max() or 1))
        return np.asarray(expected.round(12).argmin(axis=1), np.int64)

    def decide_together(self, probabilities: Floats) -> Ints:
        """Like ``decide``, for all the rows of a table."""
        if not self.top_rows:
            return self.decide(probabilities)
        return self.calling(highest(probabilities[:, self.positive], self.top_rows), probabilities)

    def calling(self, rows: Bools | Ints, probabilities: Floats) -> Ints:
        """The positive class for these rows, and the likeliest other for the rest."""
        classes = likeliest_other(probabilities, self.positive)
        classes[rows] = self.positive
        return classes

    def describe_top(self, label: str, n_rows: int) -> str:
        rule = f"The rule calls the top {counted(self.top_rows, 'row')} “{label}”"
        if n_rows <= self.top_rows:
            return f"{rule}, which here is every row."
        return f"{rule}. Of rows with equal probabilities, the earlier come first."

    def require_row_by_row(self) -> None:
        """Refuse a count of rows, for a consumer that sees each row alone."""
        if self.top_rows:
            raise WorkbenchError(
                f"An export decides each row alone, so it cannot pick the top "
                f"{counted(self.top_rows, 'row')}. Export the model without this rule and sort by "
                "its probability, or give it a threshold: on the tested rows, "
                f"{format_number(self.threshold)} comes nearest."
            )


class Ruling(Record):
    """What an evaluation keeps of its rule. ``text`` says what it is and how it was scored.
    ``costs`` also cover classes that only the test rows have."""

    rule: Rule
    text: str
    cautions: list[str]
    costs: Floats | None = None


def highest(scores: Floats, count: int) -> Ints:
    """The positions of the ``count`` highest scores, in order. Of equal ones, the first win."""
    if count >= len(scores):
        return np.arange(len(scores))
    scores = scores.round(12)  # so that the size of a block cannot break a tie
    least = np.partition(scores, -count)[-count]
    is_kept = scores > least
    is_kept[np.flatnonzero(scores == least)[: count - is_kept.sum()]] = True
    return np.flatnonzero(is_kept)


def likeliest_other(probabilities: Floats, positive: int) -> Ints:
    others = probabilities.round(12)
    others[:, positive] = -1
    return np.asarray(others.argmax(axis=1), np.int64)
