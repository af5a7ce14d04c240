"""Basket files with more in them than baskets."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.data.basket_layouts import is_for_association, suggest_layout
from workbench.data.loading import load_any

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


def shopping():
    rng = np.random.default_rng(0)
    stock = ["beer", "bread", "eggs", "jam", "milk", "rice", "whole nuts"]
    return [rng.choice(stock, rng.integers(1, 5), replace=False).tolist() for _ in range(60)]


def lines(header, line):
    return header + "".join(line(n, own) + "\n" for n, own in enumerate(shopping()))


def purchases(header, row):
    return lines(
        header, lambda n, own: "\n".join(row.format(n, k + 1, i) for k, i in enumerate(own))
    )


def padded(own):
    return ",".join(own + [""] * (4 - len(own)))


@pytest.mark.parametrize(
    "text",
    [
        lines("items\n", lambda n, own: ",".join(own)),
        lines("Item1,Item2,Item3,Item4\n", lambda n, own: padded(own)),
        lines("0,1,2,3\n", lambda n, own: padded(own)),
        lines("Item(s),Item 1,Item 2,Item 3,Item 4\n", lambda n, own: f"{len(own)},{padded(own)}"),
        lines("", lambda n, own: ",".join([*own, own[0]])),
        lines("", lambda n, own: f'"{",".join(own)}"'),
        lines("TID,Items\n", lambda n, own: f'{n},"{", ".join(own)}"'),
        purchases("OrderDate,OrderID,Product\n", "2024-01-31,{0},{2}"),
        purchases("order_id,item_no,product_type,product_name\n", "{0},{1},{2:.1},{2}"),
        purchases("name,cart\n", "{2},{0}"),
        purchases("", "T{0},{2}"),
        lines('"","itemList"\n', lambda n, own: f'"{n + 1}","{",".join(own)}"'),
        lines(",itemList\n", lambda n, own: f"{n},{','.join(own)}"),
        lines(",0,1,2,3\n", lambda n, own: f"{n},{padded(own)}"),
        lines("TID,Item1,Item2,Item3,Item4\n", lambda n, own: f"T{n}00,{padded(own)}"),
        lines("", lambda n, own: f"{3 * n + 1001};{';'.join(own)}"),
        lines("", lambda n, own: f"{n + 1}\t{'、'.join(own)}"),
        lines("", lambda n, own: "、".join(own)),
        lines("商品\n", lambda n, own: "，、,"[n % 3].join(own)),
        lines("訂單編號,商品\n", lambda n, own: f"{n},{'、'.join(own)}"),
        lines("sep=;\n", lambda n, own: ";".join(own)),
        lines("", lambda n, own: ",".join(f"'{item}'" for item in own)),
    ],
    ids=range(22),
)
def test_baskets_as_people_save_them(tmp_path, text):
    (tmp_path / "sales.csv").write_text(text, "utf-8")
    found, expected = wb.load_baskets(tmp_path / "sales.csv"), wb.load_baskets(shopping())
    assert (found.items, found.members.tolist()) == (expected.items, expected.members.tolist())
    assert found.starts.tolist() == expected.starts.tolist()


@pytest.mark.parametrize(
    "names", ["height,weight", "billing_zip,num_products,churn", "order_status,product,price"]
)
def test_an_ordinary_table_is_not_orders_and_items(names):
    cells = np.random.default_rng(0).integers(10, 60, (300, names.count(",") + 1))
    assert suggest_layout(wb.load(pd.DataFrame(cells, columns=names.split(",")))).name == "table"


def test_arrays_and_numpy_counts():
    baskets = wb.load_baskets(np.array([[1, 0, 1], [0, 1, 1], [0, 0, 1]]))
    assert baskets.counts.tolist() == [1, 1, 3]
    assert wb.fit("apriori", baskets, min_support=np.int64(1)).summary["itemsets"] == 5
    for nonsense in (None, [{"a": 1, "b": 0}]):
        with pytest.raises(wb.WorkbenchError, match="list of lists"):
            wb.load_baskets(nonsense)


@pytest.mark.parametrize(
    "text",
    [
        "milk,bread,jam\n,,\nbread,,\njam,milk,\n" * 5,
        'milk,bread,jam\n""\nbread\njam,milk\n' * 5,
        "".join(
            f"{n}," + ["milk,bread,jam", "", "bread", "jam,milk"][n % 4] + "\n" for n in range(20)
        ),
        "milk,bread,jam\n" + "x,x,x\n,,\n,x,\nx,,x\n" * 5,
        "milk,bread,jam\n" + "1,1,1\n,,\n,1,\n1,,1\n" * 5,
        "milk,bread,jam\n" + "1,1,1\n0,0,0\n0,1,0\n1,0,1\n" * 5,
        "order,item\n"
        + "".join(
            f"{n},{item}\n"
            for n in range(20)
            for item in ["milk,bread,jam", "", "bread", "jam,milk"][n % 4].split(",")
        ),
    ],
    ids=range(7),
)
def test_a_row_without_a_purchase_is_an_empty_basket(tmp_path, text):
    (tmp_path / "sales.csv").write_text(text, "utf-8")
    baskets = wb.load_baskets(tmp_path / "sales.csv")
    assert baskets.items == ("bread", "jam", "milk")
    assert np.diff(baskets.starts).tolist() == [3, 0, 1, 2] * 5


def test_items_that_are_numbers_are_not_row_numbers(tmp_path):
    (tmp_path / "sales.dat").write_text("1 3 4\n2 3 5\n3 5\n4 5 6 7\n")
    assert wb.load_baskets(tmp_path / "sales.dat", "lines").items == tuple("1234567")


@pytest.mark.parametrize(
    "text",
    [
        "姓名,興趣\n"
        + "".join(f"人{n % 9},{'、'.join('琴棋書畫'[: 1 + n % 4])}\n" for n in range(30)),
        "評論\n"
        + "".join("，".join(f"第{n}句{k}" for k in range(1 + n % 3)) + "\n" for n in range(30)),
        "id,first,second\n" + "".join(f"{n},{'abc'[n % 3]},{'bca'[n % 3]}\n" for n in range(30)),
    ],
    ids=range(3),
)
def test_tables_with_lists_or_row_numbers_stay_tables(tmp_path, text):
    (tmp_path / "table.csv").write_text(text, "utf-8")
    assert "layout" not in load_any(tmp_path / "table.csv").reading
