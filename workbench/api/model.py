"""What a technique's ``fit`` returns."""

from typing import Any

from workbench.data.arrays import Array, Floats, Ints
from workbench.data.examples import Examples
from workbench.data.records import Record
from workbench.learning.totals import first_largest
from workbench.learning.trees.structure import Tree


class Model(Record):
    """A fitted model. Declare its state as annotated fields; the host stores and moves it."""

    def predict(self, data: Examples) -> Array:
        """A row of probabilities per example, with a column per class; or a number per example."""
        raise NotImplementedError(f"{type(self).__name__} has no predict method.")

    def decide(self, probabilities: Floats) -> Ints:
        """The class predicted from each row of probabilities: the likeliest, the first on a tie."""
        return first_largest(probabilities)

    def summary(self) -> dict[str, Any]:
        """A few plain values that describe the model, such as its size."""
        return {}


class TreeModel(Model):
    """A model that is one tree."""

    tree: Tree

    def predict(self, data: Examples) -> Array:
        from workbench.learning.trees.routing import predict

        return predict(self.tree, data)

    def summary(self) -> dict[str, Any]:
        return dict(self.tree.summary())
