"""A refusal's code and text get from a module's result to the report, whatever the text holds."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.contracts.refusals import refused
from ansible_collections.daxready.pmem.plugins.module_utils.model.refusal import Refusal
from ansible_collections.daxready.pmem.plugins.plugin_utils.failures import failure_of

IN_USE = Refusal("in-use", "A process called é\n\nx uses data0.", "Stop it.")
NO_SPACE = Refusal("no-space", "data1 doesn't fit.", "")


def reported(result):
    return [(each["code"], each["message"]) for each in failure_of({"__pmem_result": result})["refusals"]]


@pytest.mark.parametrize("refusals", [[IN_USE], [IN_USE, NO_SPACE], [NO_SPACE, IN_USE, NO_SPACE]])
def test_each_code_keeps_its_own_text(refusals):
    assert reported(refused(refusals)) == [(each.code, refused([each])["msg"]) for each in refusals]


@pytest.mark.parametrize("change", [{"msg": "Reworded."}, {"msg_lengths": None}, {"codes": ["in-use"]}])
def test_a_result_that_was_changed_gives_no_wrong_pairs(change):
    assert reported({**refused([IN_USE, NO_SPACE]), **change}) == []
