"""health: each module's state, locks, temperature, wear and dirty shutdowns, from ndctl and from ipmctl."""

from __future__ import annotations

from typing import Iterator, TypeVar

from ....plugins.module_utils.layout.certifying import Thresholds
from ....plugins.module_utils.model.node import Health, Module
from ....plugins.module_utils.regions.optane.model import OptaneModule, Sensors, optane_of
from ..facts import Facts
from ..result import Result, missing_tool, passed, skipped, unprivileged, worst_of

Number = TypeVar("Number", int, float)
_REPLACE = "Copy the data off the module's region, and have the module replaced."
_COOL = "Check the fans, the air flow and the inlet temperature."
_BACKUP_POWER = "Check the module's backup power and the BIOS event log, and verify its data."
_FLAGS = {
    "failed_map": ("fail", "the BIOS could not map it", "See the BIOS event log; reseat or replace the module."),
    "failed_arm": ("fail", "it isn't armed, so writes won't survive a power loss", _BACKUP_POWER),
    "failed_save": ("fail", "its last save to flash failed", _BACKUP_POWER),
    "failed_restore": ("fail", "its last restore from flash failed", _BACKUP_POWER),
    "failed_flush": ("fail", "the platform's last flush to it failed", _BACKUP_POWER),
    "smart_event": ("warn", "the BIOS saw a health event before boot", "See the BIOS event log."),
}
_STATES = {"fatal": "fail", "critical": "fail", "non-functional": "fail", "non-critical": "warn"}  # worst first
_IPMCTL_STATES = {
    "Healthy": "ok",
    "Noncritical failure": "non-critical",
    "Critical failure": "critical",
    "Fatal failure": "fatal",
    "Non-functional": "non-functional",
}


def title_of(module: Module) -> str:
    return module.id or module.dev


def twin_of(module: Module, facts: Facts) -> OptaneModule | None:
    optane = optane_of(facts.node)
    seen_by_ipmctl = optane.modules if optane else ()
    by_handle = (twin for twin in seen_by_ipmctl if twin.handle is not None and twin.handle == module.handle)
    return next(by_handle, None) or next((twin for twin in seen_by_ipmctl if twin.uid and twin.uid == module.id), None)


def reading_of(module: Module, twin: OptaneModule | None) -> Health:
    """Both tools' readings as one, taking the worse where they differ."""
    own = module.health or Health("unknown")
    if twin is None:
        return own
    sensors = twin.sensors or Sensors()
    states = (own.state, _IPMCTL_STATES.get(twin.health), _IPMCTL_STATES.get(sensors.health or ""))
    used = None if sensors.life_remaining_percent is None else 100 - sensors.life_remaining_percent
    return own._replace(
        state=next((state for state in (*_STATES, "ok") if state in states), "unknown"),
        media_celsius=_higher(own.media_celsius, sensors.media_celsius),
        controller_celsius=_higher(own.controller_celsius, sensors.controller_celsius),
        life_used_percent=_higher(own.life_used_percent, used),
        dirty_shutdowns=sensors.dirty_shutdowns if own.dirty_shutdowns is None else own.dirty_shutdowns,
    )


def _higher(one: Number | None, other: Number | None) -> Number | None:
    return max((value for value in (one, other) if value is not None), default=None)


def judge(module: Module, facts: Facts, limits: Thresholds) -> Result:
    twin = twin_of(module, facts)
    reading = reading_of(module, twin)
    problems = [
        *_availability(module, twin),
        *_shutdowns(reading, facts.history.dirty_shutdowns.get(module.id or "")),
        *_condition(reading, twin, limits),
        *_blind_spots(module, reading, facts),
    ]
    if reading.state == "unknown":
        fine = skipped("no-health-data", "enabled and unlocked; the module reports no health data")
    else:
        fine = passed(", ".join(["healthy", *_figures(reading)]))
    evidence = {key: value for key, value in reading._asdict().items() if value not in (None, ())}
    where = {"dev": module.dev, **({"slot": twin.locator} if twin and twin.locator else {})}
    return (worst_of(problems) or fine).showing({**where, **evidence})


def _figures(reading: Health) -> Iterator[str]:
    if reading.media_celsius is not None:
        yield f"{reading.media_celsius:g} C"
    if reading.spares_percent is not None:
        yield f"{reading.spares_percent}% spare"
    if reading.life_used_percent is not None:
        yield f"{reading.life_used_percent}% of its life used"


def _availability(module: Module, twin: OptaneModule | None) -> Iterator[Result]:
    if module.locked or (twin and twin.locked):
        remedy = "Unlock it in the BIOS, or run `ndctl load-keys && ndctl enable-dimm all && ndctl enable-region all`."
        yield Result("fail", "module-locked", "the module is locked", remedy)
    elif not module.enabled:
        remedy = f"Run `ndctl enable-dimm {module.dev} && ndctl enable-region all`."
        yield Result("fail", "module-disabled", "the module is disabled", remedy)
    for flag, (status, summary, remedy) in _FLAGS.items():
        if flag in module.flags:
            yield Result(status, flag.replace("_", "-"), summary, remedy)
    if twin and twin.configuration.startswith("Failed"):
        remedy = "Run `ipmctl start -diagnostic Config`, which says what the BIOS objects to."
        yield Result("fail", "module-unconfigured", f"its configuration is: {twin.configuration}", remedy)
    if twin and twin.population_violation:
        remedy = "Move the modules to the slots that the server's manual gives."
        yield Result("fail", "population-violation", "it breaks the board's population rules", remedy)


def _condition(reading: Health, twin: OptaneModule | None, limits: Thresholds) -> Iterator[Result]:
    media, controller = reading.media_celsius, reading.controller_celsius
    spares, used = reading.spares_percent, reading.life_used_percent
    if media is not None and media > limits.media_celsius:
        yield Result("fail", "media-hot", f"the media is at {media:g} C, above {limits.media_celsius:g}", _COOL)
    if controller is not None and controller > limits.controller_celsius:
        summary = f"the controller is at {controller:g} C, above {limits.controller_celsius:g}"
        yield Result("fail", "controller-hot", summary, _COOL)
    if spares is not None and spares < limits.spares_percent:
        yield Result("fail", "spares-low", f"{spares}% spare is left, below {limits.spares_percent:g}", _REPLACE)
    if used is not None and used > limits.life_used_percent:
        yield Result("fail", "worn-out", f"{used}% of its life is used, above {limits.life_used_percent:g}", _REPLACE)
    if reading.state in _STATES:
        status = _STATES[reading.state]
        reason = f" ({twin.health_reason})" if twin and twin.health_reason else ""
        remedy = _REPLACE if status == "fail" else "Keep a backup, and plan to replace the module."
        yield Result(status, f"health-{reading.state}", f"its health is {reading.state}{reason}", remedy)
    for alarm in dict.fromkeys((*reading.alarms, *_ipmctl_alarms(twin))):
        name = alarm.replace("_", "-")
        yield Result("warn", f"{name}-alarm", f"its {name} alarm is raised", _REPLACE if alarm == "spares" else _COOL)


def _ipmctl_alarms(twin: OptaneModule | None) -> Iterator[str]:
    sensors = twin.sensors if twin and twin.sensors else Sensors()
    for alarm, lower, higher in (
        ("temperature", sensors.media_alarm_celsius, sensors.media_celsius),
        ("controller_temperature", sensors.controller_alarm_celsius, sensors.controller_celsius),
        ("spares", sensors.life_remaining_percent, sensors.life_alarm_percent),
    ):
        if lower is not None and higher is not None and lower < higher:
            yield alarm


def _shutdowns(reading: Health, before: int | None) -> Iterator[Result]:
    remedy = "Writes in flight may have been lost: have the applications verify their data."
    if before is not None and reading.dirty_shutdowns is not None:
        if reading.dirty_shutdowns > before:
            summary = f"dirty shutdowns rose from {before} to {reading.dirty_shutdowns} since the last certificate"
            yield Result("warn", "dirty-shutdown", summary, remedy)
    elif reading.last_shutdown_dirty:
        yield Result("warn", "dirty-shutdown", "its last shutdown was dirty", remedy)


def _blind_spots(module: Module, reading: Health, facts: Facts) -> Iterator[Result]:
    if "ndctl" not in facts.node.host.tools:
        yield missing_tool("ndctl", "ndctl").result
    elif not facts.privileged:
        yield unprivileged("ask the module for its health").result
    elif reading.state == "unknown" and (module.is_optane or (module.health and not facts.node.host.hypervisor)):
        remedy = f"Run `ndctl list --dimms --health --dimm {module.dev}`, and see `dmesg` for why it is unknown."
        yield Result("error", "health-unknown", "the module doesn't answer when asked for its health", remedy)


def unseen_by_kernel(facts: Facts) -> Iterator[tuple[str, Result]]:
    """What only ipmctl knows of: a dead module has no place in the firmware's table."""
    optane = optane_of(facts.node)
    if optane is None or facts.node.unknown:
        return
    known = [twin_of(module, facts) for module in facts.node.modules]
    for module in optane.modules:
        if module not in known:
            summary = f"ipmctl lists it as {module.health}, and the kernel doesn't have it"
            yield module.title, Result("fail", "module-missing", summary, _FLAGS["failed_map"][2])
    if optane.unknown:
        remedy = "Install an ipmctl that is as new as the modules' firmware."
        yield "ipmctl", Result("warn", "sensors-unread", f"judged by ndctl alone: {' '.join(optane.unknown)}", remedy)
