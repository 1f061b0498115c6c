"""fio and its engines, which some distributions package apart: which of them load, and installing the rest."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from ..base.commands import attempt, find_tool, run
from ..base.errors import NodeError

ENGINES = ("psync", "libpmem", "dev-dax")
_SUITES = ("io-modes", "block-size")
_INSTALL_SECONDS = 900
_INSTALLERS = {
    "apt-get": (
        "env",
        "DEBIAN_FRONTEND=noninteractive",
        "apt-get",
        "install",
        "--yes",
        "--no-install-recommends",
        "--no-remove",
    ),
    "dnf": ("dnf", "install", "--assumeyes"),
    "zypper": ("zypper", "--non-interactive", "install", "--no-recommends"),
}


class Fio(NamedTuple):
    version: str | None = None
    engines: tuple[str, ...] = ()


def are_needed(suites: Sequence[str]) -> bool:
    return any(suite in _SUITES for suite in suites)


def read() -> Fio:
    if not find_tool("fio"):
        return Fio()
    listed = attempt(["fio", "--enghelp"]).stdout.split()
    # An engine in a library of its own may be left out of that list.
    engines = tuple(engine for engine in ENGINES if engine in listed or _loads(engine))
    return Fio(run(["fio", "--version"]).strip(), engines)


def _loads(engine: str) -> bool:
    said = attempt(["fio", f"--enghelp={engine}"])
    return "has no options" in said.stdout + said.stderr


def install_missing() -> tuple[bool, list[str]]:
    """Whether anything was installed, and what went wrong. The suites that don't need fio can still run."""
    manager = next(filter(find_tool, _INSTALLERS), None)
    before = present = read()
    try:
        if not present.version:
            _install(manager, ["fio"])
            present = read()
        if manager == "dnf" and present.engines != ENGINES:
            _install(manager, [f"fio-engine-{engine}" for engine in ENGINES if engine not in present.engines])
            present = read()
    except NodeError as error:
        return present != before, [f"fio, or an engine of it, could not be installed: {error}"]
    return present != before, []


def _install(manager: str | None, packages: list[str]) -> None:
    if not manager:
        raise NodeError(f"this node has none of {', '.join(_INSTALLERS)}")
    command = [*_INSTALLERS[manager], *packages]
    if manager == "apt-get":
        if not attempt(command, _INSTALL_SECONDS).status:
            return
        attempt(["apt-get", "update"], _INSTALL_SECONDS)  # the package lists may be missing or stale
    run(command, _INSTALL_SECONDS)
