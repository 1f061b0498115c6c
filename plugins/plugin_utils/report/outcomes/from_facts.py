"""From the facts of all hosts to their outcomes. Speed is judged here, since it compares hosts."""

from __future__ import annotations

from typing import Any, Mapping

from ....module_utils.contracts.checks import with_waivers
from ....module_utils.layout.certifying import in_usual_spelling
from ....module_utils.layout.values import list_of
from ...performance import judge
from .outcome import Outcome, decide

FACTS = ("pmem_certificate", "pmem_failure", "pmem_benchmark", "__pmem_plan", "__pmem_report_waive")


def judge_fleet(facts: Mapping[str, Mapping[str, Any]]) -> list[Outcome]:
    results = {host: own["pmem_benchmark"] for host, own in facts.items() if own.get("pmem_benchmark")}
    settings = {host: result.get("settings") or {} for host, result in results.items() if isinstance(result, Mapping)}
    performance = judge(results, settings)
    outcomes = []
    for host, own in facts.items():
        waivers = list_of(in_usual_spelling)(own.get("__pmem_report_waive") or [])
        added = [with_waivers(performance[host], waivers)] if host in performance else []
        outcome = decide(host, own.get("pmem_certificate"), own.get("pmem_failure"), added)
        outcomes.append(outcome._replace(benchmark=results.get(host)))
    return outcomes
