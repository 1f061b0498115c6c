"""From the facts of all hosts to their outcomes."""

from __future__ import annotations

from typing import Any, Mapping

from .outcome import Outcome, decide


def judge_fleet(facts: Mapping[str, Mapping[str, Any]]) -> list[Outcome]:
    return [decide(host, own.get("pmem_certificate"), own.get("pmem_failure")) for host, own in facts.items()]
