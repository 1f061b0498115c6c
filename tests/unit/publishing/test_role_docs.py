from pathlib import Path

import pytest
import yaml

from scripts.reference.roles import COPY_MARK, SpecError, generated_files

ROLES = Path(__file__).resolve().parents[3] / "roles"
SPEC = """\
argument_specs:
  main:
    short_description: Do a thing
    description: Sets C(a_fact).
    options:
"""
SIZE = """\
      pmem_size:
        description: Either C(a|b).
        default: []
"""


def write_roles(roles, **options):
    for name, text in options.items():
        (roles / name / "meta").mkdir(parents=True, exist_ok=True)
        (roles / name / "meta" / "argument_specs.yml").write_text(SPEC + text)


def test_each_roles_readme_and_copied_variables_are_current():
    files = generated_files(ROLES)
    stale = [str(path) for path, content in files.items() if not path.exists() or path.read_text() != content]
    assert stale == [], "Run `make role-docs`."


def test_every_role_has_what_galaxy_wants():
    for role in ROLES.iterdir():
        assert (role / "README.md").is_file()
        assert yaml.safe_load((role / "meta" / "main.yml").read_text())["galaxy_info"]["description"]


def test_a_readme_has_a_row_for_each_variable(tmp_path):
    write_roles(tmp_path, first=SIZE)
    readme = generated_files(tmp_path)[tmp_path / "first" / "README.md"]
    assert "Sets `a_fact`." in readme
    assert "| `pmem_size` | `[]` | Either `a\\|b`. |" in readme.splitlines()


@pytest.mark.parametrize("word", ["first", "pmem_size", "first pmem_size"])
def test_a_copied_variable_follows_its_original(tmp_path, word):
    write_roles(tmp_path, first=SIZE, second=f"{COPY_MARK} {word}\n{SIZE.replace('Either', 'Stale')}")
    spec = generated_files(tmp_path)[tmp_path / "second" / "meta" / "argument_specs.yml"]
    assert spec == f"{SPEC}{COPY_MARK} {word}\n{SIZE}"


def test_copying_what_no_role_has_is_an_error(tmp_path):
    write_roles(tmp_path, first=SIZE, second=f"{COPY_MARK} pmem_sise\n")
    with pytest.raises(SpecError, match="second copies pmem_sise"):
        generated_files(tmp_path)


def test_a_private_role_keeps_its_own_readme(tmp_path):
    write_roles(tmp_path, _common=SIZE, first=SIZE)
    assert {path.relative_to(tmp_path).parts[0] for path in generated_files(tmp_path)} == {"first"}
