"""Runs the work for one target, so that a hang or an error there affects only that target's result."""

from __future__ import annotations

from typing import Callable, TypeVar

from ....plugins.module_utils.base.errors import NodeError
from ....plugins.module_utils.contracts.checks import Result
from ..jobs import as_result, within
from ..probe import explain

T = TypeVar("T")


def outcome_of(work: Callable[[], T], title: str, seconds: float) -> T | Result:
    """What the work returns, or else an `error` that says why it couldn't be done."""
    try:
        return within(seconds, work)
    except OSError as error:
        return explain("use the scratch file", error.errno, title).result
    except NodeError as error:
        return Result("error", "tool-failed", str(error), "Fix that, and run again.")
    except Exception as error:
        return as_result(error)
