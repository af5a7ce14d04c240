"""Apriori against pyfim, from lists to item sets with counts: python -m tests.benchmarks.apriori

Needs pyfim, and the reference data in ../shared.
"""

from functools import partial

import fim

import workbench as wb
from tests.benchmarks.timing import best_times, report
from tests.support import REFERENCE


def ours(lists, count):
    model = wb.fit("apriori", wb.load_baskets(lists), min_support=count, rules=False)
    return model.summary["itemsets"]


def compare(name, count, kind):
    lines = (REFERENCE / "data" / f"{name}.dat").read_text().splitlines()
    lists = [[kind(item) for item in line.split()] for line in lines]
    methods = (fim.eclat, fim.fpgrowth)  # its apriori is far slower on both
    peers = {f"pyfim {own.__name__}": partial(own, lists, supp=-count) for own in methods}
    n_sets = ours(lists, count)
    assert n_sets == len(fim.eclat(lists, supp=-count))
    seconds = best_times(peers | {"Apriori": partial(ours, lists, count)}, repeats=5)
    title = f"{name}, count {count:,}, {kind.__name__} items: {n_sets:,} item sets"
    report(title, seconds, min(peers, key=seconds.get))


if __name__ == "__main__":
    for kind in (int, str):
        compare("T10I4D100K", 100, kind)
        compare("chess", 1_600, kind)
