"""The command line."""

from __future__ import annotations

import argparse
import os
from functools import partial
from typing import Any, Callable, NamedTuple, Sequence, TypeVar

from ...plugins.module_utils.contracts.acceptance import STEPS
from ...plugins.module_utils.contracts.causes import LASTING
from ...plugins.module_utils.contracts.checks import CHECKS, SITE_PREFIX
from ...plugins.module_utils.layout import certifying, values
from ...plugins.module_utils.layout.certifying import Thresholds
from . import VERSION

FORMATS = ("text", "json", "tap", "junit", "prometheus")
SITE_DIRECTORY = "/etc/daxready/checks.d"
T = TypeVar("T")


class UsageError(Exception):
    """Exit status 2."""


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
    acceptance: str | None = None
    acknowledge: tuple[str, ...] = ()
    verbose: bool = False
    for_ansible: bool = False

    def wants(self, check: str) -> bool:
        return not self.only or check in self.only


def parse(arguments: Sequence[str] | None) -> Options:
    given = _parser().parse_intermixed_args(arguments)
    only, waive = _check_ids(given.only, "--only"), _check_ids(given.waive, "--waive")
    if given.only and not only:
        raise UsageError("--only names no check")
    _read("--timeout", certifying.timeout, given.timeout)
    if given.passive and given.scratch:
        raise UsageError("--passive writes nothing, so it can't use --scratch")
    if given.keep and (only or given.targets):
        raise UsageError("--keep stores the whole node's certificate: leave out --only and the targets")
    acknowledge = _read("--acknowledge", certifying.acknowledgements, given.acknowledge)
    if acknowledge and (only or given.targets):
        raise UsageError("--acknowledge stores the whole node's certificate: leave out --only and the targets")
    if given.acceptance and (given.passive or only or given.targets):
        raise UsageError("--acceptance is for a full certificate: leave out --passive, --only and the targets")
    if given.site_checks != SITE_DIRECTORY and not os.path.isdir(given.site_checks):
        raise UsageError(f"--site-checks: {given.site_checks} is not a directory")
    read: dict[str, Any] = {"only": only, "waive": waive, "thresholds": _thresholds(given.thresholds)}
    read.update(acknowledge=acknowledge, keep=given.keep or bool(acknowledge))
    scratch = _read("--scratch", values.words, given.scratch)
    return Options(**{**vars(given), **read, "targets": tuple(given.targets), "scratch": scratch})


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pmem-validate",
        description="Certifies that this node's persistent memory is healthy and on the fast path.",
        epilog=f"Checks: {', '.join(CHECKS)}, and {SITE_PREFIX}NAME for a site's NAME.bats. "
        "Exit status: 0 certified, 1 failed, 2 wrong usage, 3 incomplete.",
        allow_abbrev=False,
        formatter_class=partial(argparse.HelpFormatter, width=100),  # asking the terminal is a slow import
    )
    limits = ", ".join(f"{name}={value}" for name, value in Thresholds()._asdict().items())
    lasting = ", ".join(LASTING)
    add = parser.add_argument
    add("targets", nargs="*", metavar="TARGET", help="a mount point, device or namespace name (default: everything)")
    add("--format", type=str.lower, choices=FORMATS, default="text")
    add("--verbose", "-v", action="store_true", help="in text, list each pass and each skip too")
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
    add("--acknowledge", action="append", default=[], metavar="CAUSE,...", help=f"end a lasting finding: {lasting}")
    add("--for-ansible", action="store_true", help="in remedies, name the role's variables instead of these options")
    add("--acceptance", choices=STEPS, metavar="STEP", help="a step of acceptance.yml, which runs it")
    add("--version", action="version", version=f"%(prog)s {VERSION}")
    return parser


def _check_ids(typed: Sequence[str], option: str) -> tuple[str, ...]:
    return _read(option, values.list_of(certifying.check_id), typed)


def _thresholds(typed: Sequence[str]) -> Thresholds:
    return _read(
        "--threshold", certifying.thresholds, certifying.named_values(_read("--threshold", values.words, typed))
    )


def _read(option: str, read: Callable[[Any], T], value: Any) -> T:
    try:
        return read(value)
    except ValueError as error:
        raise UsageError(f"{option}: {error}") from None
