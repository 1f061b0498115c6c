"""Every variable and option that takes a list reads it the same way."""

import pytest
from ansible.module_utils.common.validation import check_type_list
from ansible_collections.daxready.pmem.plugins.module_utils.layout.variables import parse
from ansible_collections.daxready.pmem.plugins.plugin_utils import benchmark_settings
from ansible_collections.daxready.pmem.validation.pmem_bench import cli
from ansible_collections.daxready.pmem.validation.pmem_validate import for_ansible, options

SETTINGS = {"profile": "quick", "suites": [], "scratch": [], "floors": {}, "tolerance": 15, "seconds": None}
SETTINGS.update(progress_seconds=1, reconnect_seconds=1)
SPELLINGS = ["{},{}", " {} , {} ,", "[{},{}]", '["{}", "{}"]', "['{}', '{}']", "{0},{1},{0}"]


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("wrap", [str, lambda text: [text]], ids=["text", "in a list"])
def test_variables(spelling, wrap):
    names, suites = wrap(spelling.format("a", "b")), wrap(spelling.format("numa", "media"))
    settings = benchmark_settings.parse({**SETTINGS, "scratch": names, "suites": suites})
    assert (settings.scratch, settings.suites) == (["a", "b"], ["numa", "media"])
    assert parse({"pmem_allow_destroy": names}).allow_destroy == ("a", "b")


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_options(spelling):
    scratch = f"--scratch={spelling.format('a', 'b')}"
    validating = options.parse([scratch, f"--only={spelling.format('numa', 'health')}"])
    assert (validating.scratch, validating.only) == (("a", "b"), ("numa", "health"))
    measuring = cli._parse([scratch, f"--suites={spelling.format('numa', 'media')}"])
    assert (measuring.scratch, measuring.suites) == (["a", "b"], ["numa", "media"])


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_validate_roles_variables(spelling):
    lists = {"waive": spelling.format("numa", "health"), "scratch": spelling.format("a", "b")}
    params = {name: check_type_list(typed) for name, typed in lists.items()}
    read = options.parse(
        for_ansible.arguments_for({**params, "timeout": 1, "thresholds": {}, "passive": False, "layout": None})
    )
    assert (read.waive, read.scratch) == (("numa", "health"), ("a", "b"))
