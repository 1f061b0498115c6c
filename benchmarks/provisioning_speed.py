"""Times the playbooks against stock-playbook.yml and against one ping, on one lab guest, in interleaved repeats."""

from __future__ import annotations

import argparse
import time
from collections import defaultdict

from .guest import Guest, running, spread

STOCK, PING = "benchmarks/stock-playbook.yml", "benchmarks/ping-playbook.yml"
PROVISION, SITE = "playbooks/provision.yml", "playbooks/site.yml"
LAYOUT = [
    {"name": "journal", "mode": "sector", "size": "1GiB"},
    {"name": "heap", "mode": "devdax", "size": "1GiB"},
    {"name": "data", "mode": "fsdax", "size": "2GiB"},
]
RESULT = "findmnt -rno TARGET,OPTIONS -t xfs | sort; ls /dev/daxready"
READ_ALL = "for device in /dev/pmem[01]; do dd if=$device of=/dev/null bs=1M iflag=direct status=none & done; wait"


def time_playbook(guest: Guest, playbook: str, converged: bool) -> float:
    started = time.monotonic()
    printed = guest.play(playbook, pmem_namespaces=LAYOUT)
    if converged != ("changed=0" in printed):
        raise SystemExit(f"{playbook} should have changed {'nothing' if converged else 'something'}:\n{printed}")
    return time.monotonic() - started


def measure(guest: Guest, repeats: int) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = defaultdict(list)
    results = set()
    for _ in range(repeats):
        guest.blank()
        started = time.monotonic()
        guest.run(READ_ALL)
        seconds["reading"].append(time.monotonic() - started)
        for playbook, later in ((STOCK, [STOCK]), (PROVISION, [PING, PROVISION, SITE])):
            guest.blank()
            guest.run("rm -f /usr/sbin/pmem-*")
            seconds[f"blank {playbook}"].append(time_playbook(guest, playbook, converged=False))
            for each in later:
                seconds[each].append(time_playbook(guest, each, converged=True))
            results.add(guest.run(RESULT))
    if len(results) != 1:
        raise SystemExit("The playbooks did not give the same result:\n" + "\n".join(results))
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    with running("speed") as guest:
        seconds = measure(guest, parser.parse_args().repeats)

    def ratio(slower: str, faster: str) -> str:
        return spread([one / other for one, other in zip(seconds[slower], seconds[faster])])

    print("| run | daxready, s | stock, s | times faster | pings |\n|---|---|---|---|---|")
    for run, ours, stock in (("blank", f"blank {PROVISION}", f"blank {STOCK}"), ("converged", PROVISION, STOCK)):
        columns = (spread(seconds[ours]), spread(seconds[stock]), ratio(stock, ours), ratio(ours, PING))
        print(f"| `provision.yml`, {run} | {' | '.join(columns)} |")
    print(f"| `site.yml`, converged | {spread(seconds[SITE])} | | | {ratio(SITE, PING)} |")
    print(f"\nOne ping takes {spread(seconds[PING])} s. Two dd read the new DIMMs in {spread(seconds['reading'])} s.")


if __name__ == "__main__":
    main()
