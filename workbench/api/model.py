"""What a technique's ``fit`` returns."""

from collections.abc import Sequence
from dataclasses import field
from typing import Any

from workbench.api.views import View
from workbench.data.arrays import Array, Floats, Ints
from workbench.data.columns import require_alike
from workbench.data.examples import Examples
from workbench.data.records import Record
from workbench.data.soundness import require, require_shape
from workbench.learning.preparation import Impute, Indicators, Scale
from workbench.learning.totals import first_largest
from workbench.learning.trees.structure import Tree


class Advice(Record):
    """A warning about a model. With ``params``, a button titled ``action`` runs again with them."""

    text: str
    action: str = ""
    params: dict[str, Any] = field(default_factory=dict)


class Model(Record):
    """A fitted model. Declare its state as annotated fields; the host stores and moves it."""

    def predict(self, data: Examples) -> Array:
        """A row of probabilities per example, with a column per class; or a number per example."""
        raise NotImplementedError(f"{type(self).__name__} has no predict method.")

    def decide(self, probabilities: Floats) -> Ints:
        """The class predicted from each row of probabilities: the likeliest, the first on a tie."""
        return first_largest(probabilities)

    def verify_for(self, data: Examples) -> None:
        """Raise ValueError if this model, from a file, does not suit rows with these columns."""

    def summary(self) -> dict[str, Any]:
        """A few plain values that describe the model, such as its size."""
        return {}

    def advice(self) -> list[Advice]:
        return []

    def explain(self, data: Examples) -> View | None:
        """How the one row of ``data`` gets its prediction; ``api.explanations`` has the parts.

        With None, the host explains it by trying other values for each input. The ``items`` of a
        table name training rows, as ``Examples.rows`` did at the fit.
        """
        return None

    def reasons(self, data: Examples) -> Sequence[str] | None:
        """For each row the rule that fired, as one line of text; None if there is no such rule."""
        return None


class AssociationModel(Model):
    """Patterns found in baskets. There is nothing to predict, so it words its own result."""

    def headline(self) -> str:
        """What was found, in one plain sentence."""
        return "Finished."

    def score(self) -> str:
        """The same in a few characters, for the list of runs."""
        return ""


class ClusterModel(Model):
    """``predict`` gives each row's cluster, counting from 0; -1 is for a row in none."""

    def points(self, data: Examples) -> Floats:
        """The rows in the space where they were clustered, for silhouettes and projections."""
        data = Impute.fit(data).transform(data)
        data = Indicators.fit(data).transform(data)
        return Scale.fit(data).points(data)


class CentresModel(ClusterModel):
    """Each row belongs to the nearest of the ``centres``, which are in scaled units.

    ``limits`` holds a lowest and a highest value for each input, which may be infinite. With them,
    cells are clipped before scaling, and a row with missing cells is measured on the others.
    """

    scale: Scale
    centres: Floats
    limits: Floats | None = field(default=None, kw_only=True)

    def verify_for(self, data: Examples) -> None:
        require(len(self.centres), "it has no centres")
        require_shape((len(self.centres), len(data.inputs)), self.centres)
        require_shape(len(data.inputs), self.scale.offsets)
        if self.limits is not None:
            require_shape((2, len(data.inputs)), self.limits)

    def points(self, data: Examples) -> Floats:
        from workbench.learning.cluster_space import clipped, filled_from_centres

        points = self.scale.points(clipped(data, self.limits))
        return points if self.limits is None else filled_from_centres(points, self.centres)

    def predict(self, data: Examples) -> Array:
        from workbench.learning.centres import nearest
        from workbench.learning.cluster_space import clipped, nearest_by_known

        if type(self).points is CentresModel.points:  # scaling on the way spares a copy
            find = nearest if self.limits is None else nearest_by_known
            return find(clipped(data, self.limits).X, self.centres, self.scale)[0]
        return nearest(self.points(data), self.centres)[0]

    def describe_space(self, data: Examples) -> list[str]:
        """What was done to the rows' cells before they were measured."""
        from workbench.learning.cluster_space import describe_limits

        notes = [describe_limits(data, self.limits), self.scale.describe()]
        if self.limits is not None and data.has_missing:
            notes.append("Rows with missing values are measured on their known values.")
        return [note for note in notes if note]


class TreeModel(Model):
    """A model that is one tree."""

    tree: Tree

    def verify_for(self, data: Examples) -> None:
        if type(self).predict is TreeModel.predict:  # any other may give its tree other columns
            require_alike([*self.tree.inputs, self.tree.target], [*data.inputs, data.target])

    def predict(self, data: Examples) -> Array:
        from workbench.learning.trees.routing import predict

        return predict(self.tree, data)

    def summary(self) -> dict[str, Any]:
        return dict(self.tree.summary())

    def explain(self, data: Examples) -> View | None:
        from workbench.api import explanations as why

        if type(self).predict is not TreeModel.predict:
            return None  # the path would not be the whole story
        lines = why.path_lines(self.tree, data)
        return why.explanation("Test", lines, data, self.predict(data), why.path_caption(lines))

    def reasons(self, data: Examples) -> Sequence[str] | None:
        from workbench.api.explanations import path_reasons

        return path_reasons(self.tree, data) if type(self).predict is TreeModel.predict else None
