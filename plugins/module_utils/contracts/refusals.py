"""A refusal as a module's result. Ansible prints a failed task's whole result, so the text is there only once."""

from __future__ import annotations

from typing import Any, Iterable, Sequence

from ..base.errors import InputError
from ..model.refusal import Refusal


def refused(refusals: Iterable[Refusal]) -> dict[str, Any]:
    """Each refusal starts a line of `msg`. `codes` has its code, and `msg_lengths` its length if there are several."""
    listed = list(refusals)
    messages = [str(refusal).strip().replace("\n", "\n  ") for refusal in listed]
    result = {"failed": True, "outcome": "refused", "msg": "\n".join(messages), "codes": [each.code for each in listed]}
    return {**result, "msg_lengths": list(map(len, messages))} if len(listed) > 1 else result


def bad_input(error: InputError) -> dict[str, Any]:
    return refused(Refusal("bad-input", problem, "") for problem in error.problems)


def refusals_in(msg: str, codes: Sequence[object], lengths: Sequence[int] | None) -> list[dict[str, str]]:
    """Each code with its part of `msg`. Nothing if somebody has changed the one without the other."""
    refusals, start = [], 0
    for code, length in zip(codes, lengths or [len(msg)]):
        refusals.append({"code": str(code), "message": msg[start : start + length]})
        start += length + 1
    return refusals if len(refusals) == len(codes) and start == len(msg) + 1 else []
