"""The form of an explanation. Texts are plain sentences; a command or a name that one types is in `backticks`."""

from __future__ import annotations

from typing import Literal, Mapping, NamedTuple


class Explanation(NamedTuple):
    """It holds for every node with the code. The node's own message has the names and the exact command."""

    meaning: str
    next_step: str


class Check(NamedTuple):
    """Declares a check, in the family that has its main causes. Other families name it by its id."""

    id: str
    order: int  # a certificate lists the checks by rising numbers
    is_passive: bool = False  # a passive run judges it as a full run does, and so can end its failure
    judged_by: Literal["node", "recipe", "controller"] = "node"


class Family(NamedTuple):
    """One section of docs/causes.md or docs/refusals.md."""

    title: str
    page: str  # the page of docs/ that tells more, such as "regions.md"
    entries: Mapping[str, Explanation]
    # Only for causes.
    checks: tuple[Check | str, ...] = ()  # those that give them; empty if any check can
    risk: str = ""  # the answer to "Is data at risk?"

    @property
    def check_ids(self) -> list[str]:
        return [check.id if isinstance(check, Check) else check for check in self.checks]
