"""In how many ways categories could have been merged: the factor by which p is multiplied."""

import math
from functools import lru_cache

# The exhaustive variant's published factor grows only as a cube. Beyond this many nominal
# categories, it would let pure noise pass as significant.
_MOST_FOR_PUBLISHED_FACTOR = 20


@lru_cache(maxsize=65_536)
def log_factor(
    categories: int, groups: int, ordered: bool, floats: bool, exhaustive: bool
) -> float:
    """``floats`` says that an ordered input has a missing category, which may join any group."""
    c, r = categories, groups
    if r < 2:
        return 0.0
    if exhaustive and ordered:
        return math.log(c * (c - 1) / 2)
    if exhaustive:
        published = math.log(c * (c * c - 1) / 2)
        return published if c <= _MOST_FOR_PUBLISHED_FACTOR else max(published, _log_stirling(c, r))
    if not ordered:
        return _log_stirling(c, r)
    if floats:
        return math.log(math.comb(c - 2, r - 2) + r * math.comb(c - 2, r - 1))
    return math.log(math.comb(c - 1, r - 1))


def _log_stirling(c: int, r: int) -> float:
    """The number of ways to divide ``c`` things into ``r`` sets."""
    if c > 40 * r:  # the other terms of the sum are below rounding error
        return c * math.log(r) - math.lgamma(r + 1)
    onto = sum((-1) ** i * math.comb(r, i) * (r - i) ** c for i in range(r))
    return math.log(onto // math.factorial(r))
