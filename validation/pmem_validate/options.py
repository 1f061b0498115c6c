"""The command line."""

from __future__ import annotations

import argparse
import math
import os
from typing import NamedTuple, Sequence

from . import VERSION

FORMATS = ("text", "json", "tap", "junit", "prometheus")
RECIPE_CHECKS = ("stripe-unit", "extent-hint", "mount-options", "boot-entry")
CHECKS = (
    *("layout", "health", "bad-blocks", "persistence", "numa"),
    *("page-cache-bypass", "huge-pages", "nt-store", "cpu-cache-bypass"),
    *RECIPE_CHECKS,
)
SITE_PREFIX = "site-"
SITE_DIRECTORY = "/etc/daxready/checks.d"
_LONGEST_TIMEOUT = 86400


class UsageError(Exception):
    """Exit status 2."""


class Thresholds(NamedTuple):
    """A check fails beyond these."""

    media_celsius: float = 82
    controller_celsius: float = 98
    spares_percent: float = 10
    life_used_percent: float = 95
    huge_page_percent: float = 90


class Options(NamedTuple):
    targets: tuple[str, ...] = ()
    format: str = "text"
    only: tuple[str, ...] = ()
    waive: tuple[str, ...] = ()
    passive: bool = False
    layout: str | None = None
    scratch: tuple[str, ...] = ()
    thresholds: Thresholds = Thresholds()
    timeout: float = 120
    site_checks: str = SITE_DIRECTORY
    output: str | None = None
    keep: bool = False

    def wants(self, check: str) -> bool:
        return not self.only or check in self.only


def parse(arguments: Sequence[str] | None) -> Options:
    given = _parser().parse_intermixed_args(arguments)
    only, waive = _check_ids(given.only, "--only"), _check_ids(given.waive, "--waive")
    if given.only and not only:
        raise UsageError("--only names no check")
    if not 0 < given.timeout <= _LONGEST_TIMEOUT:
        raise UsageError(f"--timeout takes seconds, above 0 and up to {_LONGEST_TIMEOUT}")
    if given.passive and given.scratch:
        raise UsageError("--passive writes nothing, so it can't use --scratch")
    if given.keep and (only or given.targets):
        raise UsageError("--keep stores the whole node's certificate: leave out --only and the targets")
    if given.site_checks != SITE_DIRECTORY and not os.path.isdir(given.site_checks):
        raise UsageError(f"--site-checks: {given.site_checks} is not a directory")
    read = {"only": only, "waive": waive, "thresholds": _thresholds(given.thresholds)}
    return Options(**{**vars(given), **read, "targets": tuple(given.targets), "scratch": tuple(given.scratch)})


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pmem-validate",
        description="Certifies that this node's persistent memory is healthy and on the fast path.",
        epilog=f"Checks: {', '.join(CHECKS)}, and {SITE_PREFIX}NAME for a site's NAME.bats. "
        "Exit status: 0 certified, 1 failed, 2 wrong usage, 3 incomplete.",
        allow_abbrev=False,
    )
    limits = ", ".join(f"{name}={value}" for name, value in Thresholds()._asdict().items())
    add = parser.add_argument
    add("targets", nargs="*", metavar="TARGET", help="a mount point, device or namespace name (default: everything)")
    add("--format", type=str.lower, choices=FORMATS, default="text")
    add("--only", action="append", default=[], metavar="ID,...", help="run only these checks")
    add("--waive", action="append", default=[], metavar="ID,...", help="record these checks' failures as warnings")
    add("--passive", action="store_true", help="write and time nothing")
    add("--layout", metavar="FILE", help="judge against these pmem_* variables, in JSON; - is standard input")
    add("--scratch", action="append", default=[], metavar="NAME", help="a devdax namespace that may be written")
    add("--threshold", action="append", default=[], dest="thresholds", metavar="NAME=VALUE,...", help=limits)
    add("--timeout", type=float, default=Options().timeout, metavar="SECONDS", help="for each check (%(default)s)")
    add("--site-checks", default=SITE_DIRECTORY, metavar="DIR", help="a site's own .bats files (%(default)s)")
    add("--output", metavar="FILE", help="replace this file atomically, instead of printing")
    add("--keep", action="store_true", help="store the certificate as the one that later runs compare with")
    add("--version", action="version", version=f"%(prog)s {VERSION}")
    return parser


def _items(values: Sequence[str]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def _check_ids(values: Sequence[str], option: str) -> tuple[str, ...]:
    ids = [item if item.startswith(SITE_PREFIX) else item.lower().replace("_", "-") for item in _items(values)]
    for check in ids:
        if check not in CHECKS and not check.startswith(SITE_PREFIX):
            raise UsageError(f"{option}: there is no check {check!r}. {suggestion(check, CHECKS)}")
    return tuple(dict.fromkeys(ids))


def _thresholds(values: Sequence[str]) -> Thresholds:
    limits = {}
    for item in _items(values):
        name, _, text = (part.strip() for part in item.partition("="))
        name = name.lower().replace("-", "_")
        if name not in Thresholds._fields:
            raise UsageError(f"there is no threshold {name!r}. {suggestion(name, Thresholds._fields)}")
        try:
            limits[name] = float(text.rstrip("% "))
        except ValueError:
            limits[name] = math.nan
        highest = 100 if name.endswith("percent") else 200
        if not 0 <= limits[name] <= highest:
            raise UsageError(f"the threshold {name} takes a number from 0 to {highest}, not {text!r}")
    return Thresholds(**limits)


def suggestion(word: str, choices: Sequence[str]) -> str:
    import difflib  # only a mistake pays for the import

    close = difflib.get_close_matches(word, choices, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(choices) or 'nothing on this node'}."
