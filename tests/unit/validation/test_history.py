"""Findings that last from one kept certificate to the next, until they are acknowledged."""

import json

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.matching.audit import Audit, Expectation
from ansible_collections.daxready.pmem.validation.pmem_validate import options
from ansible_collections.daxready.pmem.validation.pmem_validate.certificate import assemble
from ansible_collections.daxready.pmem.validation.pmem_validate.history import History, parse_history
from ansible_collections.daxready.pmem.validation.pmem_validate.schedule import run_checks
from pictured_node import HEALTH, HOST, MODULE, NAMESPACE, facts


class Runs:
    """Kept runs on one node."""

    def __init__(self):
        self.history, self.kept = History(), None

    def causes(self, node, *acknowledged):
        node = node._replace(history=self.history._replace(acknowledged=acknowledged))
        chosen = options.Options(only=("health", "layout"))
        self.kept = assemble(node, chosen, run_checks(node, chosen), {}, 0)
        self.history = parse_history(json.dumps(self.kept))
        return [check["cause"] for check in self.kept["checks"] if check["status"] == "warn"]


@pytest.fixture
def runs(pictured_mounts):
    return Runs()


def shut_down(count, dirty=False, boot="one"):
    health = HEALTH._replace(dirty_shutdowns=count, last_shutdown_dirty=dirty)
    return facts(MODULE._replace(health=health), host=HOST._replace(boot_id=boot))


def on_device(device):
    namespace = NAMESPACE._replace(device=device, volumes=())
    return facts(namespace=namespace, audit=Audit((Expectation("data0", namespace, filesystem="none"),), ()))


@pytest.mark.parametrize(
    ("earlier", "dirty", "again"),
    [
        (shut_down(3), shut_down(4, True), shut_down(5, True, "two")),
        (None, shut_down(4, True), shut_down(5, True, "two")),
        (shut_down(None), shut_down(None, True), shut_down(None, True, "two")),
    ],
)
def test_a_dirty_shutdown_warns_until_it_is_acknowledged_and_the_next_one_warns_again(runs, earlier, dirty, again):
    assert not earlier or runs.causes(earlier) == []
    assert [runs.causes(dirty) for _ in range(3)] == [["dirty-shutdown"]] * 3
    assert runs.causes(dirty, "device-renumbered") == ["dirty-shutdown"]
    assert runs.causes(dirty, "dirty-shutdown") == runs.causes(dirty) == []
    assert runs.causes(again) == ["dirty-shutdown"]


def test_neither_a_clean_boot_nor_a_blind_run_ends_the_warning(runs):
    runs.causes(shut_down(4, True))
    runs.causes(facts(module=None, region=None, namespace=None, node={"unknown": ("ndctl hung",)}))
    assert runs.causes(shut_down(4, False, "two")) == ["dirty-shutdown"]


def test_a_renumbered_device_warns_until_it_is_acknowledged_or_has_its_number_back(runs):
    assert runs.causes(on_device("/dev/pmem0")) == []
    assert [runs.causes(on_device("/dev/pmem1")) for _ in range(2)] == [["device-renumbered"]] * 2
    assert runs.causes(on_device("/dev/pmem0")) == []
    assert runs.causes(on_device("/dev/pmem1"), "device-renumbered") == runs.causes(on_device("/dev/pmem1")) == []


def test_a_certificate_of_the_first_release_is_history_too(runs):
    runs.causes(on_device("/dev/pmem0"))
    del runs.kept["history"], runs.kept["unmeasured"]
    runs.history = parse_history(json.dumps(runs.kept))
    later = on_device("/dev/pmem1")
    later = later._replace(node=later.node._replace(modules=shut_down(4).node.modules))
    assert runs.causes(later) == ["device-renumbered", "dirty-shutdown"]


def test_acknowledging_keeps_the_certificate_and_takes_only_lasting_causes():
    read = options.parse(["--acknowledge", "Dirty_Shutdown, module-missing"])
    assert (read.acknowledge, read.keep) == (("dirty-shutdown", "module-missing"), True)
    for arguments, message in ((["dirty"], "dirty-shutdown"), (["dirty-shutdown", "data0"], "whole node")):
        with pytest.raises(options.UsageError, match=message):
            options.parse(["--acknowledge", *arguments])
