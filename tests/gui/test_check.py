import pandas as pd

from tests.support import mixed_table


def untidy():
    frame = mixed_table(1_000).assign(y=["no"] * 950 + ["yes"] * 50)
    frame.insert(0, "<b>R&D</b>", frame.y.map({"no": "open", "yes": "closed"}))
    frame.insert(0, "fine", frame.index * 0.37 % 1)
    frame.insert(0, "unit", "kg")
    frame.loc[:30, "colour"] = "RED"
    return pd.concat([frame, frame[:25]])


def test_each_finding_is_fixed_by_one_click_and_comes_back_on_undo(analyst, tmp_path):
    untidy().to_csv(tmp_path / "untidy.csv", index=False)
    analyst.open(tmp_path / "untidy.csv")
    page, tabs = analyst.window.check, analyst.window.centre
    tab = tabs.indexOf(page)
    analyst.click(tabs.tabBar(), tabs.tabBar().tabRect(tab).center())

    def topics():
        analyst.settle()
        analyst.wait(lambda: page.checker.findings is not None or page.checker.error)
        assert analyst.sees(page.headline.text()) and not page.checker.error
        return [finding.topic for finding in page.checker.findings]

    expected = ["giveaway", "duplicates", "spelling", "imbalance", "constant"]
    assert topics() == expected and tabs.tabText(tab) == "Check (5)"
    assert analyst.sees("“<b>R&D</b>” copies the target")
    for done in range(1, 6):
        title = page.checker.findings[0].fixes[0].title
        analyst.press(title, within=page.cards.itemAt(0).widget())
        assert topics() == expected[done:]

    data = analyst.session.data
    assert data.roles["<b>R&D</b>"] == data.roles["unit"] == "ignored"
    assert [step.id for step in data.recipe] == ["duplicates", "merge", "balance"]
    assert len(data.rows) == 1_000 and tabs.tabText(tab) == "Check"
    assert analyst.sees("Nothing to fix") and analyst.sees("inputs that give “y” away")
    analyst.session.document.undo()
    assert topics() == ["constant"]


def test_wild_values_copies_and_many_categories_are_fixed_by_a_click(analyst, tmp_path):
    frame = mixed_table(1_000)
    frame.insert(0, "town", [f"t{row % 7 if row % 3 else row % 100}" for row in range(1_000)])
    frame.insert(2, "twice a", 2 * frame.a)
    frame.loc[4, "b"] = 9999
    frame.to_csv(tmp_path / "wild.csv", index=False)
    analyst.open(tmp_path / "wild.csv")
    page, tabs = analyst.window.check, analyst.window.centre
    analyst.click(tabs.tabBar(), tabs.tabBar().tabRect(tabs.indexOf(page)).center())

    def topics():
        analyst.settle()
        analyst.wait(lambda: page.checker.findings is not None or page.checker.error)
        return [finding.topic for finding in page.checker.findings]

    expected = ["outlier", "categories", "copy"]
    for done, title in enumerate(["Treat as missing", "Merge the rare ones", "Set it aside"]):
        assert topics() == expected[done:]
        analyst.press(title, within=page.cards.itemAt(0).widget())
    assert topics() == []
