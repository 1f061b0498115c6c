"""What a reader copies from the manual works."""

import pytest
from manual.examples import problems_of_commands, problems_of_yaml
from manual.pages import PATHS, Page, name_of


def problems_of_page(path):
    page = Page(path)
    found = [(line, problems_of_yaml(text)) for line, text in page.code_blocks("yaml", "yml")]
    found += [(line, problems_of_commands(text)) for line, text in page.code_blocks("console", "sh", "bash", "")]
    return [f"line {line}: {problem}" for line, problems in found for problem in problems]


@pytest.mark.parametrize("path", PATHS, ids=name_of)
def test_a_pages_examples_are_accepted(path):
    assert problems_of_page(path) == []


@pytest.mark.parametrize(
    ("example", "words"),
    [
        ("pmem_namespaces: [{name: data, mount: /srv/{index}}]", "not YAML"),
        ("{pmem_wipe: never, pmem_wipe: zero}", "twice"),
        ("pmem_namespaces: [{name: data, mode: fast}]", "fast"),
        ("pmem: {hosts: {n1: {pmem_memory_percent: 120}}}", "pmem_memory_percent"),
        ("- roles: [{role: daxready.pmem.site, vars: {pmem_wipe: never}}]", "pmem_wipe"),
        ("pmem_turbo: true", "no variable pmem_turbo"),
        ("pmem_benchmark_suites: [sprint]", "sprint"),
        ("- roles: [daxready.pmem.sight]", "no role daxready.pmem.sight"),
        ("- roles: [{role: daxredy.pmem.site}]", "no role daxredy.pmem.site"),
        ("- ansible.builtin.include_role: {name: daxready.pmem.drift}", "no role daxready.pmem.drift"),
        ("- import_playbook: daxready.pmem.regions", "no playbook daxready.pmem.regions"),
        ("- daxready.pmem.pmem_format: {}", "no module daxready.pmem.pmem_format"),
    ],
)
def test_a_wrong_example_is_found(tmp_path, example, words):
    (tmp_path / "page.md").write_text(f"1. Write:\n\n   ```yaml\n   {example}\n   ```\n")
    (problem,) = problems_of_page(tmp_path / "page.md")
    assert problem.startswith("line 3: ")
    assert words in problem


@pytest.mark.parametrize("given", ["pmem_allow_destory=a", "pmem_wipe=never", """'{"pmem_allow_destroy": ["a*"]}'"""])
def test_a_wrong_variable_on_a_command_line_is_found(tmp_path, given):
    (tmp_path / "page.md").write_text(f"```console\n$ ansible-playbook site.yml -e {given} --check\n```\n")
    assert len(problems_of_page(tmp_path / "page.md")) == 1


@pytest.mark.parametrize(
    "example",
    [
        "{pmem_of_databases: [{name: wal}], pmem_namespaces: '{{ pmem_of_databases }}'}",
        "pmem_verdicts: {n1: certified}",
        "- roles: [postgresql, community.general.thing, daxready.pmem.site]",
    ],
)
def test_what_is_not_daxreadys_to_judge_passes(example):
    assert problems_of_yaml(example) == []
