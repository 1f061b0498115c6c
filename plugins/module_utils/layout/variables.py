"""The pmem_* variables, checked all at once and turned into a Layout."""

from __future__ import annotations

from typing import Any, Callable, Iterable, Iterator, Mapping

from ..base.errors import InputError
from ..base.json_text import check_limits
from ..base.quoting import quoted, shortened
from . import certifying, values
from .declared import Layout, PerSocket
from .entries import DEFAULT_ENTRY, parse_entries


def _per_socket(read: Callable[[Any], Any]) -> Callable[[Any], PerSocket]:
    def read_setting(value: Any) -> PerSocket:
        if not isinstance(value, Mapping):
            return PerSocket(read(value))
        return PerSocket(None, {values.whole_number(0, 1023)(socket): read(item) for socket, item in value.items()})

    return read_setting


def _reboot(value: Any) -> str:
    if str(value).strip().lower() == "deferred":
        return "deferred"
    try:
        return "yes" if values.boolean(value) else "no"
    except ValueError:
        raise ValueError("write true, false or deferred") from None


# Each is the Layout field of the same name, after "pmem_".
SETTINGS: Mapping[str, Callable[[Any], Any]] = {
    "pmem_region_mode": _per_socket(values.choice("appdirect", "appdirect_not_interleaved", "existing")),
    "pmem_memory_percent": _per_socket(values.percentage),
    "pmem_reserved_percent": _per_socket(values.percentage),
    "pmem_allow_destroy": values.list_of(values.consent),
    "pmem_wipe": values.choice("signatures", "zero"),
    "pmem_allow_reboot": _reboot,
    "pmem_install_packages": values.boolean,
    "pmem_lock_timeout": values.whole_number(0, 86_400),
}
# Checked here so that a slip is refused before the first change, and used by the roles.
_OF_ROLES: Mapping[str, Callable[[Any], Any]] = {
    "pmem_reboot_batch": values.whole_number(1, 100_000),
    "pmem_reboot_timeout": values.whole_number(1, 86_400),
    "pmem_waive": certifying.waivers,
    "pmem_acknowledge": certifying.acknowledgements,
    "pmem_thresholds": certifying.thresholds,
    "pmem_validate_passive": values.boolean,
    "pmem_validate_timeout": certifying.timeout,
}
VARIABLES = ("pmem_namespaces", *SETTINGS, *_OF_ROLES)
_MOST_PROBLEMS = 50
DESCRIBE_LAYOUT = ("pmem_namespaces", "pmem_region_mode", "pmem_memory_percent", "pmem_reserved_percent")


def parse(variables: Mapping[str, Any]) -> Layout:
    """Raises InputError with every problem. Variables that belong to other roles are passed over."""
    problems = list(_misspelt(variables))
    fields: dict[str, Any] = {}
    for name, read in {**SETTINGS, **_OF_ROLES}.items():
        if variables.get(name) is not None:
            try:
                value = _read_variable(name, variables[name], read)
            except ValueError as error:
                problems.append(str(error))
            else:
                fields.update({name[len("pmem_") :]: value} if name in SETTINGS else {})
    has_entries = "pmem_namespaces" in variables
    entries = parse_entries(variables["pmem_namespaces"], problems) if has_entries else (DEFAULT_ENTRY,)
    declared = {name: variables[name] for name in DESCRIBE_LAYOUT if variables.get(name) is not None}
    layout = Layout(entries, declared=declared, **fields)
    problems.extend(_overcommitted(layout))
    if problems:
        raise InputError(_abridged(problems))
    return layout


def _read_variable(name: str, value: Any, read: Callable[[Any], Any]) -> Any:
    try:
        check_limits(value)
    except ValueError as error:
        raise ValueError(f"{name} can't be read: {error}.") from None
    try:
        return read(value)
    except ValueError as error:
        full_stop = "" if str(error).endswith((".", "?")) else "."
        raise ValueError(f"{name}: {quoted(value)}: {error}{full_stop}") from None


def _abridged(problems: list[str]) -> list[str]:
    shown = [shortened(problem, 1000) for problem in problems[:_MOST_PROBLEMS]]
    left_out = len(problems) - len(shown)
    return [*shown, f"There are {left_out:,} more problems."] if left_out else shown


def _misspelt(names: Iterable[str]) -> Iterator[str]:
    """A misspelt pmem_namespaces would otherwise get the default layout without a word."""
    stems = [name[len("pmem_") :] for name in VARIABLES]
    for name in names:
        close = name not in VARIABLES and values.suggestion(str(name)[len("pmem_") :], stems, cutoff=0.84)
        if close:
            yield f"{name} is not a variable of daxready. Did you mean pmem_{close}?"


def _overcommitted(layout: Layout) -> Iterator[str]:
    shares = (layout.memory_percent, layout.reserved_percent)
    for socket in sorted({-1, *(socket for share in shares for socket in share.by_socket)}):
        total = sum(share.on(socket) or 0 for share in shares)
        if total > 100:
            where = "" if socket < 0 else f" on socket {socket}"
            yield f"pmem_memory_percent and pmem_reserved_percent add up to {total}%{where}, more than 100%."
