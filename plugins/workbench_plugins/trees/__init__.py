"""Decision trees. Each technique is a package that holds its declaration and its learner."""

from workbench import api
from workbench_plugins.trees.c45 import C45
from workbench_plugins.trees.c50 import C50
from workbench_plugins.trees.cart import CART
from workbench_plugins.trees.chaid import CHAID
from workbench_plugins.trees.forest import FOREST
from workbench_plugins.trees.id3 import ID3
from workbench_plugins.trees.m5 import M5


@api.hook
def workbench_techniques() -> list[api.Technique]:
    return [C45, C50, CART, CHAID, FOREST, ID3, M5]
