"""Firmware versions: how they are read, typed, compared and judged."""

import json

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.nvdimm import ndctl, sysfs
from ansible_collections.daxready.pmem.plugins.module_utils.layout.certifying import min_firmware
from ansible_collections.daxready.pmem.plugins.module_utils.model.firmware import is_older
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane.model import Optane, OptaneModule
from ansible_collections.daxready.pmem.validation.pmem_validate.certificate import assemble
from ansible_collections.daxready.pmem.validation.pmem_validate.for_ansible import arguments_for
from ansible_collections.daxready.pmem.validation.pmem_validate.options import UsageError, parse
from ansible_collections.daxready.pmem.validation.pmem_validate.schedule import run_checks
from optane_server import PAIR, Server
from pictured_node import HOST, MODULE, facts

OLD, NEW, NEXT_SERIES = "01.02.00.5367", "01.02.00.5446", "02.02.00.1553"
FIRST, SECOND, OTHER = "optane-100", "optane-200", "802c-4e32"


def with_modules(*fitted, **others):
    """Each is (kind, version)."""
    modules = tuple(
        MODULE._replace(dev=f"nmem{number}", id=f"8089-{number}", handle=number, kind=kind, firmware=version)
        for number, (kind, version) in enumerate(fitted)
    )
    node = facts(**others)
    return node._replace(node=node.node._replace(modules=modules))


def certify(node, *arguments):
    options = parse(["--only=firmware", *arguments])
    return assemble(node, options, run_checks(node, options), {}, 0)


def outcomes(certificate):
    return [(check["target"], check["status"], check["cause"]) for check in certificate["checks"]]


@pytest.mark.parametrize(
    ("version", "other", "older"),
    [
        ("1.9", "1.10", True),
        ("1.10", "1.9", False),
        ("01.02.00.5446", "1.2.0.5446", False),
        ("1.2", "1.2.0.0", False),
        ("1.2.0.0", "1.2", False),
        ("1.2", "1.2.0.1", True),
        ("0x9", "0x10", True),
        ("0x10", "16", False),
        ("0x102005446", NEW, None),
        (NEW, "5446", None),
        ("N/A", NEW, None),
    ],
)
def test_versions_compare_as_numbers(version, other, older):
    assert is_older(version, other) is older


@pytest.mark.parametrize(
    ("fitted", "minimum", "expected"),
    [
        ([(FIRST, NEW), (FIRST, NEW)], "", [(FIRST, "pass", None)]),
        ([(FIRST, NEW), (FIRST, OLD)], "", [(FIRST, "warn", "firmware-mixed")]),
        ([(FIRST, NEW), (FIRST, OLD)], OLD, [(FIRST, "warn", "firmware-mixed")]),
        ([(FIRST, NEW), (FIRST, OLD)], NEW, [(FIRST, "fail", "firmware-old")]),
        ([(FIRST, NEW), (FIRST, "0x1")], "", [(FIRST, "pass", None)]),
        ([(FIRST, NEW), (SECOND, NEXT_SERIES)], "", [(FIRST, "pass", None), (SECOND, "pass", None)]),
        ([(FIRST, NEW), (OTHER, None)], f"{FIRST}={NEW}", [(FIRST, "pass", None), (OTHER, "skip", "no-firmware-data")]),
        ([(FIRST, OLD)], f"{SECOND}={NEXT_SERIES}", [(FIRST, "pass", None)]),
        ([(FIRST, NEW)], f"{NEXT_SERIES},{FIRST}={NEW}", [(FIRST, "pass", None)]),
        ([(OTHER, "0x0")], "1", [(OTHER, "fail", "firmware-old")]),
        ([(FIRST, NEW), (FIRST, None)], "", [(FIRST, "warn", "firmware-unknown")]),
        ([(FIRST, NEW), (FIRST, None)], OLD, [(FIRST, "error", "firmware-unknown")]),
        ([(OTHER, None)], "0", [(OTHER, "error", "firmware-unknown")]),
        ([(FIRST, "0xffffffffff")], OLD, [(FIRST, "error", "firmware-unknown")]),
        ([(None, NEW)], f"{FIRST}={OLD}", [("node", "error", "firmware-unknown")]),
        ([(None, NEW), (None, OLD)], "", [("node", "pass", None)]),
    ],
)
def test_each_kind_is_judged_alone(fitted, minimum, expected):
    assert outcomes(certify(with_modules(*fitted), f"--min-firmware={minimum}")) == expected


def test_the_odd_module_is_named_first():
    (check,) = certify(with_modules(*[(FIRST, NEW)] * 6, (FIRST, OLD)))["checks"]
    assert check["summary"].endswith(f"{OLD} on nmem6; {NEW} on nmem0, nmem1, nmem2, nmem3 and 2 more")


@pytest.mark.parametrize(("ipmctl", "series", "version"), [(2, 100, NEW), (3, 200, NEXT_SERIES)])
def test_the_real_ipmctl_gives_the_kind_and_the_version(ipmctl, series, version, monkeypatch, tmp_path):
    server, kind = Server(monkeypatch, tmp_path, ipmctl, PAIR, series=series), f"optane-{series}"
    server.reword("-dimm", f"<FWVersion>{version}", f"<FWVersion>{version[:-4]}0999", count=1)
    node = facts()._replace(node=server.node())
    assert (kind, "warn", "firmware-mixed") in outcomes(certify(node))
    assert (kind, "fail", "firmware-old") in outcomes(certify(node, f"--min-firmware={kind}={version}"))


def test_a_waiver_covers_old_firmware_and_not_an_unread_version():
    waiving = (f"--min-firmware={NEW}", "--waive=firmware")
    assert certify(with_modules((FIRST, OLD)), *waiving)["verdict"] == "certified"
    assert certify(with_modules((FIRST, OLD), (FIRST, None)), *waiving)["verdict"] == "incomplete"


@pytest.mark.parametrize(
    ("lacking", "cause"),
    [({"privileged": False}, "unprivileged"), ({"host": HOST._replace(tools=frozenset())}, "missing-tool")],
)
def test_a_run_that_could_not_ask_says_so(lacking, cause):
    assert outcomes(certify(with_modules((FIRST, None), **lacking))) == [(FIRST, "error", cause)]


def test_the_certificate_has_ipmctls_version_and_the_minimum_in_force():
    managed = OptaneModule("0x0001", 1, MODULE.handle, MODULE.id, "CPU2_A2", NEW, "Healthy", kind=FIRST)
    node = facts(MODULE._replace(firmware="0x1"), node={"backends": {"optane": Optane("3", (managed,))}})
    certificate = certify(node, f"--min-firmware={FIRST}={OLD},{SECOND}={NEXT_SERIES}")
    (module,) = certificate["topology"]["modules"]
    shown = [module[key] for key in ("serial", "slot", "socket", "kind", "firmware", "min_firmware")]
    assert shown == ["0001", "CPU2_A2", 1, FIRST, NEW, OLD]
    assert certificate["options"]["min_firmware"] == {FIRST: OLD, SECOND: NEXT_SERIES}


@pytest.mark.parametrize(
    ("listed", "version"),
    [(0, "0x0"), (31, "0x1f"), ("0x1f", "0x1f"), (-2, "0xfffffffffffffffe"), (-1, None), ((1 << 64) - 1, None)],
)
def test_ndctls_number(listed, version):
    (module,) = ndctl.parse(json.dumps({"dev": "nmem0", "firmware": {"current_version": listed}})).modules
    assert module.firmware == version


@pytest.mark.parametrize(
    ("ids", "kind"),
    [
        ({"vendor": "0x8980", "device": "0x4151", "subsystem_device": "0x7a09"}, FIRST),
        ({"vendor": "0x8089", "device": "0x5141", "subsystem_device": "0x097b"}, SECOND),
        ({"vendor": "0x8980", "device": "0x4151"}, None),
        ({"vendor": "0x802c", "device": "0x4e32", "subsystem_device": "0x7a09"}, OTHER),
        ({}, None),
    ],
)
def test_the_kind_comes_from_the_kernel(ids, kind, tmp_path, monkeypatch):
    monkeypatch.setattr(sysfs, "DEVICES", str(tmp_path))
    (tmp_path / "nmem0/nfit").mkdir(parents=True)
    for name, value in ids.items():
        (tmp_path / "nmem0/nfit" / name).write_text(value)
    assert sysfs.complete_module(MODULE).kind == kind


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ({"Optane_100": NEW, OTHER: 16}, {FIRST: NEW, OTHER: "16"}),
        (f'{{"{FIRST}": "{NEW}"}}', {FIRST: NEW}),
        (f"{FIRST} = {NEW}, 0x10", {FIRST: NEW, "all": "0x10"}),
        ([f"{FIRST}={NEW}"], {FIRST: NEW}),
        (0, {"all": "0"}),
        ({}, {}),
        (None, {}),
    ],
)
def test_the_variable_reaches_the_validator(typed, meant):
    params = {"waive": [], "scratch": [], "timeout": 1, "thresholds": {}, "passive": False, "layout": None}
    assert parse(arguments_for({**params, "min_firmware": typed})).min_firmware.by_kind == meant


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ({"optane100": NEW}, "no kind of DIMM"),
        ({FIRST: 1.1}, "put it in quotes"),
        ('{"all": 1.10}', "put it in quotes"),
        ({FIRST: None}, "one value"),
        (f"{FIRST}=", "not a firmware version"),
        ("latest", "not a firmware version"),
        ("1.2-rc1", "not a firmware version"),
        (f"{NEW},{NEXT_SERIES}", "two minimums"),
    ],
)
def test_a_minimum_that_could_be_misread_is_refused(typed, complaint):
    with pytest.raises(ValueError, match=complaint):
        min_firmware(typed)


def test_a_bad_option_is_wrong_usage():
    with pytest.raises(UsageError, match="--min-firmware"):
        parse(["--min-firmware", "newest"])
