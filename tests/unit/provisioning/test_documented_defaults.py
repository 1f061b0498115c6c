import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.layout.declaration import declarations_of
from ansible_collections.daxready.pmem.plugins.module_utils.layout.namespace_keys import Entry

DEFAULTS = {key: declared.default for key, declared in declarations_of(Entry).items() if declared.default is not None}


# Written out, `certify: false` is refused beside a mount, because it goes only with `filesystem: none`.
@pytest.mark.parametrize("key", [key for key in DEFAULTS if key != "certify"])
def test_a_keys_documented_default_gives_the_same_node_as_leaving_it_out(new_machine, key):
    default = 0 if DEFAULTS[key] == "root" else DEFAULTS[key]  # the simulated node knows root only by its number
    states = []
    plain = {"name": "data", "mode": "system-ram"} if key == "movable" else {"name": "data"}
    for entry in (plain, {**plain, key: default}):
        machine = new_machine()
        assert not machine.provision(namespaces=[entry])
        states.append(machine.state())
    assert states[0] == states[1]
