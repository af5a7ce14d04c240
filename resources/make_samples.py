"""Writes the generated samples and iris: python resources/make_samples.py"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

FOLDER = Path(__file__).parent / "workbench_resources" / "samples"


def iris() -> pd.DataFrame:
    source = load_iris()
    names = [name.removesuffix(" (cm)").replace(" ", "_") for name in source.feature_names]
    return pd.DataFrame(source.data, columns=names).assign(
        species=source.target_names[source.target]
    )


def churn(rows: int = 3_000) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            "customer_id": [f"K{number:05}" for number in range(1, rows + 1)],
            "age": rng.integers(18, 81, rows),
            "region": rng.choice(["North", "South", "East", "West"], rows),
            "plan": rng.choice(["monthly", "one year", "two years"], rows, p=[0.5, 0.3, 0.2]),
            "months": rng.integers(1, 73, rows),
            "monthly_fee": rng.gamma(9, 6.5, rows).round(2),
            "support_calls": rng.poisson(1.6, rows),
            "payment": rng.choice(["card", "bank", "invoice"], rows, p=[0.5, 0.35, 0.15]),
        }
    )
    free = table.plan == "monthly"
    risk = (
        0.02
        + 0.72 * (free & (table.support_calls >= 4))
        + 0.7 * (free & (table.months <= 12) & (table.monthly_fee > 55))
        + 0.06 * (table.payment == "invoice")
    )
    table["churn"] = np.where(rng.random(rows) < risk, "yes", "no")
    table["age"] = table.age.astype("Int64").mask(rng.random(rows) < 0.04)
    table["payment"] = table.payment.mask(rng.random(rows) < 0.03)
    return table


def baskets(rows: int = 1_500) -> pd.DataFrame:
    rng = np.random.default_rng(2)

    def bought(chance: float | np.ndarray) -> np.ndarray:
        return rng.random(rows) < chance

    chances = {"bread": 0.45, "pasta": 0.25, "coffee": 0.35, "cereal": 0.2, "apples": 0.3}
    items = {name: bought(chance) for name, chance in chances.items()}
    items["butter"] = bought(np.where(items["bread"], 0.55, 0.08))
    items["jam"] = bought(np.where(items["bread"] & items["butter"], 0.6, 0.05))
    items["tomato sauce"] = bought(np.where(items["pasta"], 0.8, 0.05))
    items["parmesan"] = bought(np.where(items["pasta"] & items["tomato sauce"], 0.55, 0.04))
    items["tea"] = bought(np.where(items["coffee"], 0.05, 0.4))
    items["milk"] = bought(np.where(items["cereal"], 0.85, 0.3))
    table = pd.DataFrame(items).astype(int)
    return table[table.any(axis=1)]


if __name__ == "__main__":
    for make in (iris, churn, baskets):
        make().to_csv(FOLDER / f"{make.__name__}.csv", index=False, lineterminator="\n")
