"""Basket files with more in them than baskets."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.data.basket_layouts import is_for_association, suggest_layout

LINES = "milk,bread\nbeer\nbread,jam,milk\njam,beer\n" * 5


@pytest.mark.parametrize("above", ["Sales in May\n\n", "Sales,,\n,,\n", "# exported\n# by till\n"])
def test_titles_and_comments_are_not_baskets(tmp_path, above):
    (tmp_path / "sales.csv").write_text(above + LINES)
    baskets = wb.load_baskets(tmp_path / "sales.csv")
    assert (len(baskets), baskets.items) == (20, ("beer", "bread", "jam", "milk"))


def test_a_first_basket_above_a_blank_line_is_kept(tmp_path):
    (tmp_path / "sales.csv").write_text("beer\n\n" + LINES)
    assert len(wb.load_baskets(tmp_path / "sales.csv")) == 21


def test_another_column_does_not_turn_absences_into_items():
    rng = np.random.default_rng(0)
    flags = pd.DataFrame(1 * (rng.random((50, 5)) < 0.3), columns=list("abcde"))
    table = flags.assign(shop=rng.choice(["North", "South"], 50), age=rng.integers(18, 80, 50))
    baskets = wb.load_baskets(table)
    assert baskets.items == tuple("abcde") and "shop, age" in baskets.notes[1]
    tables = map(wb.load, (flags, table, flags.rename(columns={"e": "class"})))
    assert [is_for_association(own, suggest_layout(own)) for own in tables] == [True, False, False]
