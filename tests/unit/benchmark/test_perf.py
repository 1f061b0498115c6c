import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.validation.pmem_bench import perf

MAIN_THREAD = "  70/70   \n\tffffffff81000010 handle_mm_fault\n\n"
IN_FAULT = "  70/71\n\tffffffff81000010 handle_mm_fault\n\tffffffff81000020 asm_exc_page_fault\n\t401000 [unknown]\n\n"
IN_PROGRAM = "  70/71   \n\t          401000 [unknown]\n\n"


def test_only_the_working_threads_stacks_are_folded():
    stacks = perf.fold(MAIN_THREAD + IN_FAULT + IN_PROGRAM * 3)
    assert stacks == {("probe", "asm_exc_page_fault", "handle_mm_fault"): 1, ("probe",): 3}
    assert perf.fault_share(stacks) == 0.25


@pytest.mark.parametrize(
    ("script", "reason"),
    [("", "no sample"), (MAIN_THREAD, "no sample"), ("  70/71\n\tffffffff81000010 [unknown]\n", "kptr_restrict")],
)
def test_what_perf_could_not_see_is_not_a_share_of_zero(script, reason):
    with pytest.raises(NodeError, match=reason):
        perf.fault_share(perf.fold(script))
