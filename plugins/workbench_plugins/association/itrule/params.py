"""ITRULE's parameters."""

from workbench import api


class ItruleParams(api.Params):
    k: int = api.param(20, "How many rules to find.", title="Best rules", low=1, high=5_000)
    max_conditions: int = api.param(
        3, "The most items on the IF side.", title="Most conditions", low=1, high=10
    )
    conclusion: str | None = api.param(
        None,
        "The attribute or item that every rule concludes. By default it is the target if you have "
        "set one, and otherwise anything.",
        title="Conclude",
        none="Automatic",
    )
    use_target: bool = api.param(
        True,
        "Turn this off to conclude any attribute, although a target is set.",
        title="Only the target",
        advanced=True,
        when={"conclusion": [None]},
    )
    distinct: bool = api.param(
        True,
        "Leave out a rule that is no better than one with fewer of its conditions, or that covers "
        "nearly the same rows as a better rule for the same attribute.",
        title="Hide near-duplicates",
    )
    max_overlap: float = api.param(
        0.7,
        "Two rules are near-duplicates if both cover more than this share of the rows that either "
        "covers.",
        title="Most overlap",
        above=0,
        high=1,
        advanced=True,
        when={"distinct": [True]},
    )
    effort: float = api.param(
        10.0,
        "The search stops after this many billion steps, and says so. A billion take about a "
        "second.",
        title="Work limit",
        above=0,
        high=1e6,
        advanced=True,
    )
