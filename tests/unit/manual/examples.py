"""Judges an example from the manual with the parsers that a run would use."""

import re
import shlex

import yaml
from ansible.parsing.splitter import parse_kv
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import InputError
from ansible_collections.daxready.pmem.plugins.module_utils.layout import variables
from ansible_collections.daxready.pmem.plugins.plugin_utils import benchmark_settings
from manual.pages import ROOT

from scripts.reference.variables import documented_variables

# daxready sets these. An example may show them, and the operator doesn't write them.
FACTS = {"pmem_benchmark", "pmem_certificate", "pmem_devices", "pmem_failure", "pmem_reboot_required", "pmem_verdicts"}
DOCUMENTED = documented_variables(ROOT)
PLACES = {"role": "roles/{}/tasks/main.yml", "playbook": "playbooks/{}.yml", "module": "plugins/modules/{}.py"}


class StrictLoader(yaml.SafeLoader):
    """PyYAML would keep the last of two equal keys, and hide the first from the check."""

    def construct_mapping(self, node, deep=False):
        keys = [key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        if len(set(keys)) < len(keys):
            raise yaml.YAMLError(f"a key is there twice among {keys}")
        return super().construct_mapping(node, deep)


def problems_of_yaml(text):
    try:
        documents = list(yaml.load_all(text, StrictLoader))
    except yaml.YAMLError as error:
        return [f"This is not YAML: {error}"]
    problems = []
    for mapping in _mappings_in(documents):
        problems += _problems_of_variables(mapping, text)
        problems += [f"There is no {kind} {name}." for kind, name in _names_in(mapping) if not _exists(kind, name)]
    return problems


def problems_of_commands(text):
    """What the commands of a shell example give with -e."""
    problems = []
    for word in re.findall(r"""\s(?:-e|--extra-vars)[ =]('[^']*'|"[^"]*"|\S+)""", text):
        if "pmem_" in word:
            (given,) = shlex.split(word)
            problems += _problems_of_variables(yaml.safe_load(given) if given[0] == "{" else parse_kv(given), text)
    return problems


def _mappings_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _mappings_in(item)


def _problems_of_variables(mapping, example):
    """A value with a template can't be judged outside a play. A variable that the example uses is its own."""
    names = [name for name in map(str, mapping) if name.startswith("pmem_") and name not in FACTS]
    templates = " ".join(re.findall(r"{{.*?}}", example, re.DOTALL))
    unknown = [name for name in names if name not in DOCUMENTED and not re.search(rf"\b{name}\b", templates)]
    problems = [f"daxready has no variable {name}." for name in unknown]
    given = {name: mapping[name] for name in names if name in DOCUMENTED and "{{" not in str(mapping[name])}
    try:
        variables.parse(given)
    except InputError as error:
        problems += error.problems
    try:
        benchmark_settings.parse(_benchmark_settings(given))
    except InputError as error:
        problems.append(str(error))
    return problems


def _benchmark_settings(given):
    return {name: given.get(f"pmem_benchmark_{name}") for name in benchmark_settings.Settings._fields}


def _names_in(mapping):
    """The roles, playbooks and modules that a play or a task names."""
    for key, value in mapping.items():
        action = str(key).rpartition(".")[2]
        if key == "roles" and isinstance(value, list):
            for role in value:
                yield "role", role.get("role", role.get("name")) if isinstance(role, dict) else role
        elif action in ("import_role", "include_role"):
            yield "role", value.get("name")
        elif action == "import_playbook":
            yield "playbook", value
        elif str(key).count(".") == 2:
            yield "module", key


def _exists(kind, name):
    """What belongs to neither the namespace daxready nor a collection pmem is somebody else's."""
    *collection, short_name = str(name).split(".")
    if collection == ["daxready", "pmem"]:
        return (ROOT / PLACES[kind].format(short_name)).exists()
    return not {"daxready", "pmem"} & set(collection)
