"""CN2's parameters."""

from typing import Literal

from workbench import api


class Cn2Params(api.ProbabilityParams):
    ordered: bool = api.param(
        True,
        "In an ordered list the first rule that matches decides. Unordered rules can each be read "
        "alone, and all that match vote.",
        title="Ordered list",
    )
    quality: Literal["m-estimate", "laplace", "entropy"] = api.param(
        "m-estimate",
        "What makes a rule good. Entropy seeks pure rules, however small; Laplace accuracy "
        "prefers larger ones, and the m-estimate larger still.",
        labels={"m-estimate": "m-estimate", "laplace": "Laplace", "entropy": "Entropy"},
    )
    m: float | None = api.param(
        None,
        "How many imagined rows, of the usual mix of classes, are added to each rule. More give "
        "broader rules. By default it grows with the square root of the number of rows.",
        title="m",
        none="Automatic",
        low=0,
        high=1e9,
        advanced=True,
        when={"quality": ["m-estimate"]},
    )
    significance: float | None = api.param(
        None,
        "The largest p-value of a rule in the likelihood-ratio test, such as 0.05 or 0.01, before "
        "it is adjusted for the search. Lower gives fewer rules.",
        none="No test",
        above=0,
        below=1,
    )
    check_conditions: bool = api.param(
        True,
        "Add a condition to a rule only if it helps more than chance would. Turn this off for the "
        "original CN2, whose rules are longer and fit noise.",
        title="Test each condition",
    )
    beam_width: int = api.param(
        5, "How many rules are kept at each step, to be extended.", low=1, high=200
    )
    max_conditions: int = api.param(
        5, "The most tests in a rule.", title="Most conditions", low=1, high=50, tune=[2, 3, 5]
    )
    min_coverage: int | None = api.param(
        None,
        "The fewest rows of its own class that a rule must cover. By default a small share of "
        "the class, which keeps a large table to some hundreds of rules.",
        title="Rows per rule",
        none="Automatic",
        low=1,
        advanced=True,
        tune=[2, 5, 15, 50],
    )
    thresholds: int = api.param(
        255,
        "The most thresholds that are tried on a number, at equal steps through its sorted values.",
        low=1,
        high=10_000,
        advanced=True,
    )
