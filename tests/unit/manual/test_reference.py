"""The generated pages are current, and leave out no code and no variable."""

import ast
import json
import re
import shutil
from typing import get_args

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.contracts.causes import StopState
from ansible_collections.daxready.pmem.plugins.module_utils.contracts.checks import CHECKS, CONTROLLER_CHECKS
from ansible_collections.daxready.pmem.plugins.module_utils.layout.declaration import declarations_of
from ansible_collections.daxready.pmem.plugins.module_utils.layout.variables import VARIABLES
from ansible_collections.daxready.pmem.plugins.module_utils.model.codes import RefusalCode
from ansible_collections.daxready.pmem.plugins.plugin_utils import benchmark_settings
from ansible_collections.daxready.pmem.plugins.plugin_utils.explanations import catalogue
from ansible_collections.daxready.pmem.plugins.plugin_utils.report.next_steps import ErrorKind
from manual.examples import DOCUMENTED, FACTS
from manual.pages import ROOT, Page, name_of

from scripts.reference.__main__ import stale_files
from scripts.reference.options import DECLARED
from tests.lab.matrix.setups import all_setups

NODE_CODE = ROOT / "plugins/module_utils"
STOPS = {*get_args(StopState), *get_args(ErrorKind)}
REFUSAL_CODES = set(get_args(RefusalCode))
PAGES = {"causes.md": catalogue.CAUSE_FAMILIES, "refusals.md": catalogue.REFUSAL_FAMILIES}
# The check `layout` shows what these files find. No plan uses the first two.
ONLY_AUDITING = [NODE_CODE / "matching/audit.py", NODE_CODE / "matching/shortfalls.py"]
AUDITING = [*ONLY_AUDITING, NODE_CODE / "matching/binding.py", NODE_CODE / "matching/intent.py"]


def codes_raised_in(paths):
    """The first arguments of Refusal() and of refuse()."""
    calls = [node for path in paths for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call)]
    refusing = [call for call in calls if call.args and re.search(r"(Refusal|refuse)$", ast.unparse(call.func))]
    return {call.args[0].value for call in refusing if isinstance(call.args[0], ast.Constant)} & REFUSAL_CODES


def variables_named_in(root):
    """Each pmem_* word in a role's or a playbook's YAML, and each such string in a plugin."""
    plays = [*root.glob("playbooks/*.yml"), *root.glob("roles/*/[!m]*/*.yml")]  # not meta/, which only documents
    names = {name for path in plays for name in re.findall(r"(?<![\w.])pmem_\w+", path.read_text())}
    for path in root.glob("plugins/**/*.py"):
        names.update(re.findall(r"""["'](pmem_\w*[a-z])["']""", path.read_text()))
    return names - FACTS - {path.stem for path in root.glob("plugins/*/pmem_*.py")}


def test_the_generated_files_are_current():
    assert list(map(name_of, stale_files(ROOT))) == [], "Run `make reference`."


def test_a_changed_declaration_or_an_edited_page_is_stale(tmp_path, monkeypatch):
    for directory in ("docs", "plugins", "roles", "scripts", "validation"):
        shutil.copytree(ROOT / directory, tmp_path / directory)
    for path, text in stale_files(tmp_path).items():
        path.write_text(text)
    monkeypatch.setitem(DECLARED, "pmem_scrub_timeout", DECLARED["pmem_scrub_timeout"]._replace(default=86399))
    (tmp_path / "docs/causes.md").write_text("Edited by hand.\n")
    stale = {str(path.relative_to(tmp_path)) for path in stale_files(tmp_path)}
    of_role = {f"roles/repair/{name}" for name in ("README.md", "defaults/main.yml", "meta/argument_specs.yml")}
    assert stale == {*of_role, "docs/variables.md", "docs/causes.md"}


def test_the_schema_requires_no_more_than_release_1_0_0_wrote():
    schema = json.loads((ROOT / "validation/certificate.schema.json").read_text())
    parts = {"certificate": schema, **schema["properties"], **schema["$defs"]}
    first = {"certificate": 12, "options": 8, "cpu": 4, "memory": 2, "topology": 2}
    first.update(check=9, module=6, region=8, namespace=10)
    assert {name: len(parts[name]["required"]) for name in first} == first


def test_a_refusal_that_the_check_layout_passes_on_is_explained_as_a_cause():
    assert codes_raised_in(AUDITING) - set(catalogue.CAUSES) == set()


def test_every_check_leads_to_causes_and_every_topic_says_whether_data_is_at_risk():
    listed = {check for family in catalogue.CAUSE_FAMILIES for check in family.check_ids}
    assert listed == {*CHECKS, *CONTROLLER_CHECKS, "site-NAME"}
    assert [family.title for family in catalogue.CAUSE_FAMILIES if not family.risk] == []


def test_a_check_is_declared_once_and_has_a_place_of_its_own():
    assert [check.id for check in catalogue.CHECKS] == [*CHECKS, *CONTROLLER_CHECKS]
    assert len({check.order for check in catalogue.CHECKS}) == len(catalogue.CHECKS)


def test_the_causes_that_guests_give_are_listed_under_their_checks():
    listed = {
        (check, code) for family in catalogue.CAUSE_FAMILIES for check in family.check_ids for code in family.entries
    }
    seen = {
        (each.check, each.cause) for setup in all_setups() for each in setup.full if each.status in ("fail", "warn")
    }
    rules_out_dax_too = ("page-cache-bypass", "partition-misaligned")  # a start that isn't a multiple of 4 KiB
    assert seen - listed == {rules_out_dax_too}


def test_whatever_stops_a_run_is_explained_as_a_refusal():
    elsewhere = [path for path in ROOT.glob("plugins/**/*.py") if path not in ONLY_AUDITING]
    assert (codes_raised_in(elsewhere) - {"mounted-over"} | STOPS) - set(catalogue.REFUSALS) == set()
    assert set(catalogue.REFUSALS) - REFUSAL_CODES - STOPS == set()


def test_every_declared_code_is_given_somewhere():
    sources = [*ROOT.glob("plugins/**/*.py"), *ROOT.glob("validation/**/*.py"), *ROOT.glob("validation/bats/*")]
    giving = [path for path in sources if path.name != "codes.py" and "explanations" not in path.parts]
    words = {word for path in giving for word in re.findall(r"[a-z-]+", path.read_text())}
    assert {*catalogue.CAUSES, *catalogue.REFUSALS} - words == set()


@pytest.mark.parametrize("page", PAGES)
def test_each_code_has_one_entry_and_its_name_as_its_anchor(page):
    anchors = Page(ROOT / "docs" / page).anchors
    codes = [code for family in PAGES[page] for code in family.entries]
    assert [code for code in codes if code not in anchors or f"{code}-1" in anchors] == []


@pytest.mark.parametrize("page", PAGES)
def test_an_explanation_has_whole_sentences_and_names_only_variables_that_exist(page):
    texts = [text for family in PAGES[page] for explanation in family.entries.values() for text in explanation]
    assert [text for text in texts if not text.endswith(".") or text.count("`") % 2] == []
    assert set(re.findall(r"\bpmem_[a-z]\w*", " ".join(texts))) - set(DOCUMENTED) - FACTS == set()


def test_the_table_has_the_variables_that_the_code_reads_and_no_others():
    assert variables_named_in(ROOT) | {*VARIABLES, *declarations_of(benchmark_settings.Settings)} == set(DOCUMENTED)
    assert set(DOCUMENTED) <= Page(ROOT / "docs/variables.md").anchors


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("playbooks/new.yml", 'hosts: "{{ pmem_new }}"'),
        ("roles/new/tasks/main.yml", "- daxready.pmem.pmem_plan:\n  when: pmem_new and __pmem_own and pmem_devices"),
        ("plugins/action/pmem_plan.py", 'call("pmem_plan", task_vars.get("pmem_new"))'),
    ],
)
def test_a_new_variable_is_seen_wherever_it_is_read(tmp_path, path, text):
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).write_text(text)
    assert variables_named_in(tmp_path) == {"pmem_new"}
