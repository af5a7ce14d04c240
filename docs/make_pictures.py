"""Takes the manual's screenshots from the real window: python docs/make_pictures.py"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from PySide6.QtWidgets import QPushButton

from tests.benchmarks.suite.fronts import is_settled, opened_window, until
from workbench.gui import theme

IMAGES = Path(__file__).with_name("images")


def take_pictures(window):
    def settle():
        for _ in range(2):  # once more for the layout and whatever that redraws
            end = time.monotonic() + 0.7
            until(lambda end=end: time.monotonic() > end and is_settled(window))

    def press(name):
        buttons = window.findChildren(QPushButton)
        next(own for own in buttons if own.isVisible() and own.text().startswith(name)).click()
        settle()

    def open_sample(title):
        window.project.start(None)
        window.welcome.sample_buttons[title].click()
        settle()

    def picture(name, page=None):
        if page is not None:
            window.turn_to(page)
            settle()
        window.grab().save(str(IMAGES / f"{name}.png"))

    theme.apply("light")
    open_sample("Customer churn")
    picture("data")
    press("Run")
    picture("tree")
    window.turn_to(window.compare)
    window.compare.state.run(["logistic", "forest", "naive-bayes"])
    until(lambda: window.compare.state.batch.current is None)
    picture("compare", window.compare)
    for name, sample in (("clusters", "Shoppers"), ("baskets", "Shopping baskets")):
        open_sample(sample)
        press("Run")
        picture(name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        window = opened_window(Path(folder))
        take_pictures(window)
        window.close_unasked()
