"""What may stand in pmem_allow_destroy."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import InputError
from ansible_collections.daxready.pmem.plugins.module_utils.layout.values import is_consent_name
from ansible_collections.daxready.pmem.plugins.module_utils.layout.variables import parse


def allowed(value):
    return parse({"pmem_allow_destroy": value}).allow_destroy


@pytest.mark.parametrize(
    "item",
    [
        *("!data1", "-data1", "~data1", "^data1", "&data1", "not data1", "except", "all but data1", "all:!data1"),
        *("data*", "data?", "data[0-3]", "data[0:3]", "data{0..3}", "data{index}", "a|b", "a;b", "x" * 64),
        *("/mnt/data", "/dev/pmem0", "socket:0-1", "socket:-1", "socket:*", "region:", "missing:x", "sockets:0"),
        *({"all": False}, {"except": "data1"}, {"socket": [0, 1]}),
    ],
    ids=str,
)
def test_what_cannot_be_a_name_is_refused(item):
    for value in (item, ["all", item], *([f"all,{item}"] if isinstance(item, str) else [])):
        with pytest.raises(InputError, match="wildcards and exclusions are not supported"):
            allowed(value)


@pytest.mark.parametrize("name", ["pmem0", "my_data.new", "_x", "0", "Data-1", "données", "x" * 63])
def test_a_label_made_by_hand_can_be_named(name):
    assert is_consent_name(name)
    assert allowed(name) == (name,)


@pytest.mark.parametrize("label", ["", "all", "ALL", "yes", "my data", "a,b", "socket:0", "region:1", "a\n"])
def test_a_label_that_would_mean_something_else_cannot(label):
    assert not is_consent_name(label)


def test_numbered_forms_are_normalised():
    assert allowed(["Region: 01", {"missing": 2}, "SOCKET :0"]) == ("region:1", "missing:2", "socket:0")
