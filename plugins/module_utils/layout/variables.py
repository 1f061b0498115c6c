"""The pmem_* variables, checked all at once and turned into a Layout."""

from __future__ import annotations

from typing import Any, Callable, Iterator, Mapping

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


read_report_keep = values.whole_number(1, 10_000)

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
    "pmem_boot_wait": values.whole_number(1, 3600),
    "pmem_demotion": values.boolean,
    "pmem_allow_clear_errors": values.list_of(values.one_by_name("namespace")),
    "pmem_allow_sanitize": values.list_of(values.one_by_name("host")),
    "pmem_sanitize": values.choice("crypto", "overwrite"),
}
# Checked here so that a slip is refused before the first change, and used by the roles.
_OF_ROLES: Mapping[str, Callable[[Any], Any]] = {
    "pmem_reboot_batch": values.whole_number(1, 100_000),
    "pmem_reboot_timeout": values.whole_number(1, 86_400),
    "pmem_waive": certifying.waivers,
    "pmem_acknowledge": certifying.acknowledgements,
    "pmem_thresholds": certifying.thresholds,
    "pmem_min_firmware": certifying.min_firmware,
    "pmem_validate_passive": values.boolean,
    "pmem_validate_timeout": certifying.timeout,
    "pmem_scrub": values.boolean,
    "pmem_scrub_timeout": values.whole_number(1, 604_800),
    "pmem_search_timeout": values.whole_number(1, 86_400),
    "pmem_report_keep": read_report_keep,
}
# A role's default is always there, so a variable with that value doesn't show that the operator wrote its name.
ROLE_DEFAULTS: Mapping[str, Any] = {
    "pmem_wipe": "signatures",
    "pmem_allow_reboot": False,
    "pmem_install_packages": True,
    "pmem_lock_timeout": 300,
    "pmem_reboot_batch": 1,
    "pmem_reboot_timeout": 1800,
    "pmem_validate_passive": False,
    "pmem_validate_timeout": 120,
    "pmem_scrub": True,
    "pmem_scrub_timeout": 86_400,
    "pmem_search_timeout": 600,
    "pmem_report_keep": 30,
}
VARIABLES = ("pmem_namespaces", "pmem_cxl_regions", *SETTINGS, *_OF_ROLES)
_MOST_PROBLEMS = 50
DESCRIBE_LAYOUT = (
    "pmem_namespaces",
    "pmem_region_mode",
    "pmem_memory_percent",
    "pmem_reserved_percent",
    "pmem_demotion",
    "pmem_cxl_regions",
)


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
    if "pmem_cxl_regions" in declared:
        from .cxl_regions import parse_cxl_regions  # only a node that declares some pays for compiling this

        fields["cxl_regions"] = parse_cxl_regions(declared["pmem_cxl_regions"], problems)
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


def _misspelt(variables: Mapping[str, Any]) -> Iterator[str]:
    """Otherwise a misspelt pmem_namespaces would silently give the default layout."""
    for name in map(str, variables):
        meant = None if name in VARIABLES else _closest_variable(name)
        if meant and not _is_operators_own(name, meant, variables):
            yield (
                f"{name} is not a variable of daxready. Did you mean {meant}? "
                f"If {name} is a variable of your own, set {meant} too, or rename yours."
            )


def _closest_variable(name: str) -> str | None:
    stems = [known[len("pmem_") :] for known in VARIABLES]
    close = values.suggestion(name[len("pmem_") :], stems, cutoff=0.84)
    return f"pmem_{close}" if close else None


def _is_operators_own(name: str, meant: str, variables: Mapping[str, Any]) -> bool:
    """Such as pmem_namespaces_db, from which the operator makes pmem_namespaces."""
    value = variables.get(meant)
    if meant in DESCRIBE_LAYOUT:
        return value is not None
    is_set = value not in (None, [], {}, ROLE_DEFAULTS.get(meant))
    return is_set or name.startswith(f"{meant}_")


def _overcommitted(layout: Layout) -> Iterator[str]:
    shares = (layout.memory_percent, layout.reserved_percent)
    for socket in sorted({-1, *(socket for share in shares for socket in share.by_socket)}):
        total = sum(share.on(socket) or 0 for share in shares)
        if total > 100:
            where = "" if socket < 0 else f" on socket {socket}"
            yield f"pmem_memory_percent and pmem_reserved_percent add up to {total}%{where}, more than 100%."
