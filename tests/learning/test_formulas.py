"""The formula language and its steps."""

import contextlib
import random
import sqlite3

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.api import Column, Examples, WorkbenchError, formulas
from workbench.data.records import pack, unpack

NAN = np.nan
ROWS = Examples.unlabelled(
    np.array([[1, -2.5, NAN], [0, 1, NAN], [0, 1, 2], [19_753.4375, 19_783, NAN], [0, 1, 2]]),
    [
        Column("x"),
        Column("home city", "nominal", ("Oslo", "Rome")),
        Column("房間", "nominal", ("01", "2", "3+")),
        Column("when", "date"),
        Column("size", "nominal", ("small", "medium", "large"), ordered=True),
    ],
)


def shown(source, rows=ROWS):
    cells, column = formulas.evaluate(unpack(pack(formulas.check(source, rows.inputs))), rows)
    return "|".join(map(column.format, cells))


@pytest.mark.parametrize(
    ("source", "expected"),
    {
        "=-2^2 + 2^3^2 - x": "507|510.5|?",
        "ROUND(x) & '/' & round(1.005, 2)": "1/1.01|-3/1.01|?",
        "1 / (1 / (x - 1))": "?|-3.5|?",
        "x ^ 0 + x mod 2": "2|2.5|?",
        "房間 = 1": "yes|no|no",
        "房間 not in (2, '3+')": "yes|no|no",
        "size >= 'medium'": "no|yes|yes",
        "if(x > 0, upper([home city]), 'other')": "OSLO|other|?",
        "coalesce([home city], 'none')": "Oslo|Rome|none",
        "when = '2024-01-31 10:30'": "yes|no|?",
        "date(when) - date('2024-01-01')": "30|60|?",
        "when + 1": "2024-02-01 10:30:00|2024-03-02|?",
        "weekday(when) & hour(when) & week(when)": "3105|509|?",
        "date(2023, 2, 28 + (x < 0))": "2023-02-28|?|?",
        " - ".join(["x"] * 1000): "-998|2495|?",
    }.items(),
    ids=lambda text: text[:30],
)
def test_values(source, expected):
    assert shown(source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    {
        "1 + wen": "Did you mean “when”.*character 5",
        "sqr(x)": "Did you mean “sqrt”",
        "[home city] = 'oslo'": "Did you mean “Oslo”",
        "[home city] = Oslo": "in quotes",
        "when > 2024-01-31": "date in quotes",
        "房間 > 1": "holds “3",
        "1 < x < 5": "Join comparisons",
        "(" * 5000: "levels deep",
        "x" + "/x" * 5000: "levels deep",
        "x" * 30_000: "characters long",
    }.items(),
    ids=lambda text: text[:30],
)
def test_mistakes(source, expected):
    with pytest.raises(WorkbenchError, match=expected):
        formulas.check(source, ROWS.inputs, labels=True)


def test_any_jumble_gives_a_result_or_a_clear_error():
    rng, results = random.Random(0), 0
    values = ["x", "when", "size", "房間", "2", "1e300", "'a'", "true", "'2024-01-01'"]
    calls = ["if", "min", "left", "date", "text", "number", "round", "year", "coalesce", "and", "-"]

    def jumble(depth):
        if not depth or rng.random() < 0.3:
            return rng.choice(values)
        parts = [jumble(depth - 1) for _ in range(rng.randint(0, 3))]
        if rng.random() < 0.5:
            return f"{rng.choice(calls)}({', '.join(parts)})"
        return f" {rng.choice(['+', '-', '&', '=', '<', 'or', 'in', '^', '['])} ".join(parts)

    for _ in range(4000):
        with contextlib.suppress(WorkbenchError):
            results += shown(jumble(3)).count("|") == 2
    assert results > 500


def test_random_formulas_agree_with_sqlite():
    rng = random.Random(1)
    grammar = {
        "N": ["a", "b", "2.0", "(N + N * N)", "(N - N - N)", "(N / N)", "abs(N)", "min(N, N)"],
        "T": ["t", "u", "'Ab'", "upper(T)", "(T & T)", "coalesce(T, T)", "replace(T, T, 'x')"],
        "C": ["a > b", "t = 'c'", "N <= N", "T < T", "C and C or C", "(not C)", "T in ('c', 'Ab')"],
    }
    grammar["N"] += ["coalesce(N, N)", "(1.0 * length(T))"]

    def grow(kind, depth):
        rule = rng.choice(grammar[kind] if depth else grammar[kind][:2])
        return "".join(grow(own, depth - 1) if own in grammar else own for own in rule)

    labels = ("c", "Ab", "ab")
    cells = np.random.default_rng(0).choice([0, 1, 2, NAN], (4, 60))
    columns = [Column("a"), Column("b"), *(Column(name, "nominal", labels) for name in "tu")]
    rows = Examples.unlabelled(cells, columns)
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        rows.frame.to_sql("r", database)
        for kind in "NTC" * 150:
            source = grow(kind, 3)
            expected = [
                v for (v,) in database.execute(f"select {source.replace('&', '||')} from r")
            ]
            found, column = formulas.evaluate(formulas.check(source, columns), rows)
            if kind == "T":
                assert [*map(column.format, found)] == [v or "?" for v in expected], source
            else:
                np.testing.assert_allclose(found, np.array(expected, float), err_msg=source)


def test_steps():
    days = pd.to_datetime(["2024-01-31", "2024-03-03", "2024-12-02", None])
    frame = pd.DataFrame({"a": [1.5, 2, 3, 4], "when": days, "y": ["p", "q", "p", "q"]})
    steps = [
        wb.step("date-parts"),
        wb.step("formula", name="late", formula="[when month] > 'Feb'"),
        wb.step("formula", name="a", formula="a * 2"),
        wb.step("formula", name="one", formula="1"),
        wb.step("filter", formula="late and y != 'absent'"),
    ]
    made = wb.prepare(frame, steps).frame
    assert made[["a", "one", "when weekday"]].to_numpy().tolist() == [[4, 1, "Sun"], [6, 1, "Mon"]]


@pytest.mark.parametrize(
    ("formula", "kept"),
    [
        ("年齡＞40", [1, 2]),
        ("（年齡－１０）＊２＞＝１００．５　ａｎｄ　年齡＜＞3", [2]),
        ("年齡≦50", [0, 1]),
        ("價格／坪＞8", [2]),
        ("價格／坪 > 8", [2]),
        ("［價格／坪］＋１月＝9", [1]),
        ("[價格]／坪＞8", [0, 1, 2]),
        ('區＝"甲＞乙"', [0]),
        ("區 in（「甲>乙」，＂丙１＂）", [1, 2]),
    ],
)
def test_full_width_signs_leave_names_and_texts_alone(formula, kept):
    rows = pd.DataFrame(
        {"年齡": [30, 50, 70], "價格／坪": [7, 8, 9], "價格": 90, "坪": 2, "１月": 1}
    )
    rows["區"] = ["甲＞乙", "甲>乙", "丙１"]
    prepared = wb.prepare(rows, [wb.step("filter", formula=formula)])
    assert prepared.frame["年齡"].tolist() == rows["年齡"][kept].tolist()


def test_a_time_in_a_formula_keeps_its_own_clock():
    assert shown('when = "2024-01-31T10:30+08:00"') == "yes|no|?"
