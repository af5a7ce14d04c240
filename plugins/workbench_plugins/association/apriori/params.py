"""Apriori's parameters."""

from pydantic import field_validator

from workbench import api

USUAL_CONFIDENCE = 0.5


class AprioriParams(api.Params):
    best: int = api.param(
        100,
        "How many rules to find when no support is given.",
        title="Best rules",
        low=1,
        when={"min_support": [None]},
    )
    min_support: int | float | None = api.param(
        None,
        "Find every item set in at least this share of the baskets (0.02 or 2%), or this many of "
        "them (50). Without it, the best rules are found.",
        title="Min. support",
        none="Automatic",
    )
    min_confidence: float | None = api.param(
        None,
        "The least confidence of a rule (0.8 or 80%). By default there is none for the best "
        f"rules, and {USUAL_CONFIDENCE:.0%} with a support.",
        title="Min. confidence",
        none="Automatic",
        low=0,
        high=1,
        when={"rules": [True]},
    )
    max_length: int | None = api.param(
        None, "The most items in a set or a rule.", title="Most items", none="No limit", low=1
    )
    max_consequent: int | None = api.param(
        None,
        "The most items on the THEN side of a rule.",
        title="Most in THEN",
        none="No limit",
        low=1,
        advanced=True,
        when={"rules": [True]},
    )
    rules: bool = api.param(
        True, "Turn this off for item sets only.", title="Form rules", advanced=True
    )
    memory_mb: int = api.param(
        500,
        "The memory for item sets and rules. When it runs out, the result is marked incomplete.",
        title="Memory (MB)",
        low=1,
        high=64_000,
        advanced=True,
    )

    @field_validator("min_support")
    @classmethod
    def _share_or_count(cls, support: float | None) -> float | None:
        if support is not None and support <= 0:
            raise ValueError("it should be greater than 0")
        if isinstance(support, float) and support > 1:
            raise ValueError("a share is at most 1, and a count is written without a decimal point")
        return support
