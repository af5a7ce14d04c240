import numpy as np
import pandas as pd
import pytest

import workbench as wb


def table(*names):
    rng = np.random.default_rng(0)
    flags = ("sold", "default", "is_fraud")
    return pd.DataFrame(
        {n: rng.choice(["no", "yes"], 60) if n in flags else rng.normal(size=60) for n in names}
    )


@pytest.mark.parametrize(
    ("names", "target"),
    [
        ("Lot_Area Sale_Price Longitude Latitude", "Sale_Price"),
        ("area depth lon lat", "depth"),
        ("carat price x y z", "price"),
        ("default balance income", "default"),
        ("is_fraud amount sold", "is_fraud"),
        ("price rooms sold", "sold"),
        ("price rooms y", "y"),
        ("rain flow Year", "flow"),
        ("lon lat", "lat"),
    ],
)
def test_the_suggested_target_is_one_that_a_person_would_pick(names, target):
    assert wb.load(table(*names.split())).target == target


def test_an_index_of_prices_is_no_identifier():
    numbers = np.random.default_rng(0).choice(9000, 60, replace=False)
    roles = wb.load(table("a", "b", "y").assign(price_index=numbers, index=numbers), "y").roles
    assert (roles["price_index"], roles["index"]) == ("input", "id")
