"""Generated tables for benchmarks."""

import numpy as np
import pandas as pd


def noisy_numbers(rows, columns=20, classes=3, seed=0):
    """Normal inputs of which eight matter, and a noisy target ``y``: numeric without classes."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    y = x[:, :6] @ rng.uniform(0.5, 1.5, 6) + x[:, 6] * x[:, 7] + rng.normal(scale=1.5, size=rows)
    frame = pd.DataFrame(x, columns=[f"x{column}" for column in range(columns)])
    frame["y"] = pd.qcut(y, classes, [f"c{k}" for k in range(classes)]) if classes else y
    return frame
