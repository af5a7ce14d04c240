"""Genetic learning, supervised and unsupervised, on the host's engine."""

from workbench import api
from workbench_plugins.genetic.classifier import GA_CLASSIFIER
from workbench_plugins.genetic.clustering import GA_CLUSTERING


@api.hook
def workbench_techniques() -> list[api.Technique]:
    return [GA_CLASSIFIER, GA_CLUSTERING]
