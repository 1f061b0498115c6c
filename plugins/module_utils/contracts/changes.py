"""How a module tells Ansible which steps it took, or would take."""

from __future__ import annotations

from typing import Any, Sequence


def as_change(steps: Sequence[str]) -> dict[str, Any]:
    return {"changed": bool(steps), "diff": {"prepared": "".join(f"+ {step}\n" for step in steps)}}
