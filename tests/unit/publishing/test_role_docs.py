from pathlib import Path

import pytest
import yaml

from scripts.reference.roles import MARK, SpecError, generated_files

ROLES = Path(__file__).resolve().parents[3] / "roles"
HEAD = """\
argument_specs:
  variables:
    short_description: Do a thing
    description: Sets C(a|b).
"""


def files_of(roles, role, rest):
    (roles / role / "meta").mkdir(parents=True)
    (roles / role / "meta/argument_specs.yml").write_text(HEAD + rest)
    return {str(path.relative_to(roles / role)): text for path, text in generated_files(roles).items()}


def test_every_role_has_what_galaxy_wants():
    for role in ROLES.iterdir():
        assert (role / "README.md").is_file()
        assert yaml.safe_load((role / "meta" / "main.yml").read_text())["galaxy_info"]["description"]


def test_a_role_gets_its_own_variables_in_its_readme_and_its_defaults(tmp_path):
    files = files_of(tmp_path, "report", f"{MARK} pmem_scrub\n")
    assert "Sets `a|b`." in files["README.md"]
    assert "| `pmem_report_keep` | `30` | How many runs the report's history keeps. |" in files["README.md"]
    assert yaml.safe_load(files["defaults/main.yml"]) == {"pmem_report_dir": "reports", "pmem_report_keep": 30}


@pytest.mark.parametrize("words", ["report", "pmem_report_keep pmem_report_dir", "report pmem_report_keep"])
def test_the_variables_of_other_roles_replace_what_stood_after_the_mark(tmp_path, words):
    files = files_of(tmp_path, "new", f"{MARK} {words}\n    options: {{pmem_stale: {{}}}}\n")
    options = yaml.safe_load(files["meta/argument_specs.yml"])["argument_specs"]["variables"]["options"]
    assert list(options) == ["pmem_report_keep", "pmem_report_dir"]
    assert "defaults/main.yml" not in files


@pytest.mark.parametrize(("rest", "problem"), [(f"{MARK} pmem_sise\n", "new names pmem_sise"), ("", "lacks the line")])
def test_a_spec_that_cannot_be_completed_is_an_error(tmp_path, rest, problem):
    with pytest.raises(SpecError, match=problem):
        files_of(tmp_path, "new", rest)


def test_a_private_role_keeps_its_own_readme(tmp_path):
    assert files_of(tmp_path, "_common", "") == {}
