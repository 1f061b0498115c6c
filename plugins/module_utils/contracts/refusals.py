"""A refusal as a module's result. Ansible prints a failed task's whole result, so the text is there only once."""

from __future__ import annotations

import re
from typing import Any, Iterable, Sequence

from ..base.errors import InputError
from ..model.refusal import Refusal


def refused(refusals: Iterable[Refusal]) -> dict[str, Any]:
    """Each refusal starts a line of `msg`, and has its code at the same place in `codes`."""
    listed = list(refusals)
    lines = [str(refusal).strip().replace("\n", "\n  ") for refusal in listed]
    return {"failed": True, "outcome": "refused", "msg": "\n".join(lines), "codes": [each.code for each in listed]}


def bad_input(error: InputError) -> dict[str, Any]:
    return refused(Refusal("bad-input", problem, "") for problem in error.problems)


def refusals_in(codes: Sequence[object], msg: str) -> list[dict[str, str]]:
    """Pairs the codes with their messages again."""
    messages = re.split(r"\n(?! )", msg)
    if len(codes) != len(messages):
        return []
    return [{"code": str(code), "message": message} for code, message in zip(codes, messages)]
