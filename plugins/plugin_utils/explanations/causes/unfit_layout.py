"""The refusals that the check layout also gives as causes, because it matches the variables as a plan does."""

from __future__ import annotations

from ..entry import Family
from ..refusals import fit

_CODES = (
    "ambiguous-name", "bad-name", "duplicate-name", "no-match", "no-socket", "too-many", "unknown-account",
    "unknown-uuid",
)  # fmt: skip

FAMILY = Family(
    fit.FAMILY.title,
    fit.FAMILY.page,
    {code: fit.FAMILY.entries[code] for code in _CODES},
    checks=("layout",),
    risk="No. The variables don't fit this node, and nothing was changed.",
)
