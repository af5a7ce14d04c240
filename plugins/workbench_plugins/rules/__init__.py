"""Learners of IF-THEN rules that predict."""

from workbench import api
from workbench_plugins.rules.cn2 import CN2
from workbench_plugins.rules.cubist import CUBIST


@api.hook
def workbench_techniques() -> list[api.Technique]:
    return [CN2, CUBIST]
