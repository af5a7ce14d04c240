"""The genetic engine against PyGAD, and both learners: python -m tests.benchmarks.genetic

Needs pygad.
"""

from functools import partial

import numpy as np
import pygad

import workbench as wb
from tests.benchmarks.tables import noisy_numbers
from tests.benchmarks.timing import best_times, report
from workbench import api
from workbench.api import genetic

GENERATIONS, ELITES, BOUND = 100, 2, 5.12


def rastrigin(members):
    return -(members**2 - 10 * np.cos(2 * np.pi * members) + 10).sum(axis=1)


def ours(fitness, size, length):
    params = genetic.RealParams(population=size, generations=GENERATIONS, stall=None, elites=ELITES)
    problem = genetic.Problem(genetic.Genes.real(np.full(length, -BOUND), BOUND), fitness)
    return genetic.evolve(problem, params, api.Context(np.random.default_rng(0))).fitness


def theirs(fitness, size, length):
    """The same operators. Its options for a chance per gene and for bounds are left off."""
    search = pygad.GA(
        num_generations=GENERATIONS,
        sol_per_pop=size,
        num_parents_mating=size,
        num_genes=length,
        fitness_func=lambda _, members, places: fitness(np.asarray(members)),
        fitness_batch_size=size,
        init_range_low=-BOUND,
        init_range_high=BOUND,
        parent_selection_type="tournament",
        K_tournament=3,
        crossover_type="uniform",
        mutation_num_genes=1,
        keep_elitism=ELITES,
        random_seed=0,
        suppress_warnings=True,
    )
    search.run()
    return max(search.best_solutions_fitness)


def compare(size, length):
    contenders = {"PyGAD": theirs, "workbench": ours}
    runs = {name: partial(run, rastrigin, size, length) for name, run in contenders.items()}
    report(f"Rastrigin, {size:,} members of {length} genes", best_times(runs), "PyGAD")
    for name, run in contenders.items():
        sizes = []
        best = run(lambda m, sizes=sizes: sizes.append(len(m)) or rastrigin(m), size, length)
        print(f"  {name}: {sum(sizes):,} evaluations, best fitness {best:.2f}")


if __name__ == "__main__":
    for shape in ((50, 10), (100, 30), (500, 100)):
        compare(*shape)
    for rows in (1_000, 1_000_000):
        frame = noisy_numbers(rows)
        data = wb.load(frame, target="y")
        fits = {
            "ga-classifier": partial(wb.fit, "ga-classifier", data),
            "ga-clustering, k 10": partial(wb.fit, "ga-clustering", data, k=10),
        }
        for name, seconds in best_times(fits, repeats=2 if rows < 10_000 else 1).items():
            print(f"{name}, {rows:,} × 20: {seconds:.2f} s")
