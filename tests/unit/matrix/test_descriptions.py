"""The matrix's descriptions, held against its page, its Bats files and the validator's sources."""

import re
import subprocess
from collections import Counter

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.contracts.checks import CHECKS, STATUSES
from matrix import remedy_sources

from tests.lab.matrix import page
from tests.lab.matrix.setups import HERE, all_setups, batch_names, followed_causes, load_batch, unfollowed_causes

SETUPS = all_setups()


def test_there_are_70_setups_and_20_are_healthy():
    assert len(SETUPS) >= 70
    assert sum(setup.is_healthy for setup in SETUPS) >= 20


def test_names_tell_setups_apart():
    assert [name for name, count in Counter(setup.name for setup in SETUPS).items() if count > 1] == []
    assert [setup.name for setup in SETUPS if not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)+", setup.name)] == []


def test_expectations_name_real_checks_statuses_and_causes():
    for expected in (expected for setup in SETUPS for expected in (*setup.full, *setup.passive)):
        assert expected.check in CHECKS and expected.status in STATUSES, expected
        assert expected.cause in ({None} if expected.status == "pass" else remedy_sources.CAUSES), expected


@pytest.mark.parametrize("batch", batch_names())
def test_scripts_are_valid_bash(batch):
    setups = load_batch(batch).setups
    scripts = [script for setup in setups for script in (setup.make, setup.spoil, setup.confirm)]
    scripts += [script for setup in setups if setup.remedy for script in (setup.remedy.before, setup.remedy.after)]
    subprocess.run(["bash", "-n"], input="\n".join(scripts), text=True, check=True)


def test_only_faults_may_keep_export_from_running():
    batches = [batch for batch in map(load_batch, batch_names()) if batch.hides_memory]
    assert [setup.name for batch in batches for setup in batch.setups if setup.is_healthy] == []


def test_each_batch_is_run_once_with_every_step():
    scenarios = "".join(path.read_text() for path in HERE.parent.glob("*/*.bats"))
    assert sorted(re.findall(r"run_batch ([a-z-]+)$", scenarios, re.MULTILINE)) == batch_names()


def test_the_page_is_current():
    assert page.PAGE.read_text() == page.page(), "run: python -m tests.lab.matrix.page"


def test_every_command_in_a_remedy_is_followed_or_explained():
    commands = remedy_sources.in_python()
    assert [place for place, causes in commands if not causes] == [], "these commands lead to no cause"
    with_command = remedy_sources.in_bats().union(*(causes for _, causes in commands))
    assert sorted(with_command - followed_causes("command")) == sorted(unfollowed_causes())


def test_a_command_is_traced_through_variables_and_functions():
    source = """
HINT = "Run `one`."
def fix(): return f"{HINT} Then wait."
def judge():
    remedy = "Wait."
    yield Result("fail", "fragmented", "", remedy)
    remedy = fix()
    yield Result("fail", "atime", "", remedy)
    remedy = "Wait."
    yield Result("fail", "discard", "", remedy)
def unused(): return "Run `two`."
"""
    found = dict(remedy_sources.Sources({"file": source}).commands())
    assert found == {"file:2": {"atime"}, "file:11": set()}
