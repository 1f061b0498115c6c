"""From the facts of all hosts to their outcomes. Speed is judged here, since it compares hosts."""

from __future__ import annotations

from typing import Any, Mapping

from ..performance import judge
from .outcome import Outcome, decide


def judge_fleet(facts: Mapping[str, Mapping[str, Any]]) -> list[Outcome]:
    results = {host: own["pmem_benchmark"] for host, own in facts.items() if own.get("pmem_benchmark")}
    performance = judge(results, {host: result.get("settings") or {} for host, result in results.items()})
    outcomes = []
    for host, own in facts.items():
        certificate = own.get("pmem_certificate")
        added = [_as_on_the_node(performance[host], certificate)] if host in performance and certificate else []
        outcomes.append(decide(host, certificate, own.get("pmem_failure"), added)._replace(benchmark=results.get(host)))
    return outcomes


def _as_on_the_node(check: Mapping[str, Any], certificate: Mapping[str, Any]) -> dict[str, Any]:
    """Completes a check as the validator would. The certificate's options hold the host's own pmem_waive."""
    waived = check["status"] == "fail" and check["id"] in certificate.get("options", {}).get("waive", ())
    status = "warn" if waived else check["status"]
    return {"seconds": 0, **check, "target": check["target"] or "node", "status": status, "waived": waived}
