import pytest

LINES = ["bread,butter", "cola", "tea,bread,butter", "pepsi,tea", "butter,cola,bread", "pepsi"] * 30


@pytest.fixture
def shop(tmp_path):
    (path := tmp_path / "shop.csv").write_text("\n".join(LINES))
    return path


def test_job_5_from_a_basket_file_to_rules(analyst, shop):
    analyst.open(shop)
    analyst.run()
    widget = analyst.view("Rules")
    assert analyst.steps <= 4
    assert analyst.sees("led by butter → bread") and analyst.sees("Apriori on shop.csv")

    analyst.click_cell(widget.table, 0)
    assert analyst.selected_rows() == list(range(0, len(LINES), 2))
    analyst.type(widget.search, "tea")
    analyst.choose(widget.side, "in THEN")
    model = widget.table.model()
    analyst.wait(lambda: {model.index(r, 1).data() for r in range(model.rowCount())} == {"tea"})

    assert analyst.view("Competing").table.model().index(0, 2).data() == "0"
    sets = analyst.view("Item sets")
    analyst.click_cell(sets.table, 0)
    assert len(analyst.selected_rows()) == 90
    for title in ("Scatter", "Graph", "Working"):
        assert analyst.view(title).caption.text()


def test_no_rules_offers_limits_in_one_click(analyst, shop):
    analyst.open(shop)
    analyst.type(analyst.window.techniques.form.controls["min_support"], "90%")
    analyst.run()
    assert analyst.sees("Found no rules")
    analyst.press("Use these limits")
    analyst.settle()
    assert analyst.session.shown.summary["rules"] > 0


def test_the_layout_can_be_changed(analyst, tmp_path):
    (path := tmp_path / "flags.csv").write_text("a,b,c\n" + "1,1,0\n0,0,1\n0,0,0\n" * 20)
    analyst.open(path)
    if analyst.session.setup.goal != "associate":
        analyst.press("Associate")
    layout = analyst.window.techniques.baskets.basket_layout
    assert layout.currentText() == "0/1 columns"
    analyst.run()
    assert analyst.sees("led by a → b") or analyst.sees("led by b → a")
    analyst.choose(layout, "Attribute = value")
    analyst.run()
    assert any("a = 0" in item for item in analyst.session.shown.first_view.rules.sides.items)
