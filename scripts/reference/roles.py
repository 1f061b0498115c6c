"""Each role's README, its defaults, and the variables in its argument spec."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping

import yaml

from .options import DECLARED, Option, key_sections, options_table, paragraphs, variable_option

ENTRY_POINT = "variables"
MARK = "    # `make reference` writes the rest, with the role's own variables and these:"
_DEFAULTS = "---\n# `make reference` writes this file. A variable that isn't here has a meaning when it is left out.\n"


class SpecError(ValueError):
    """A spec that the README can't be written from."""


class _Dumper(yaml.SafeDumper):  # type: ignore[misc]
    """Writes YAML as ansible-lint wants it."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: object) -> bool:
        return True


def generated_files(roles: Path) -> dict[Path, str]:
    """What each generated file should hold."""
    files = {}
    for role, by_hand in _heads(roles).items():
        options = _options(role, by_hand)
        lines = _as_yaml({"options": options}).splitlines(keepends=True)
        spec = by_hand + "".join(f"    {line}" for line in lines)
        files[roles / role / "meta/argument_specs.yml"] = spec
        files[roles / role / "README.md"] = readme(role, yaml.safe_load(spec)["argument_specs"][ENTRY_POINT])
        defaults = {name: DECLARED[name].default for name in _own(role) if DECLARED[name].default is not None}
        if defaults:
            files[roles / role / "defaults/main.yml"] = _DEFAULTS + _as_yaml(defaults)
    return files


def options_by_role(roles: Path) -> dict[str, Mapping[str, Option]]:
    return {role: _options(role, by_hand) for role, by_hand in _heads(roles).items()}


def _as_yaml(value: object) -> str:
    return str(yaml.dump(value, Dumper=_Dumper, sort_keys=False, width=125))


def _heads(roles: Path) -> dict[str, str]:
    """Each spec up to the end of the mark's line. A role whose name starts with an underscore is private."""
    heads = {}
    for path in sorted(roles.glob("[!_]*/meta/argument_specs.yml")):
        by_hand, mark, rest = path.read_text().partition(MARK)
        if not mark:
            raise SpecError(f"{path} lacks the line\n{MARK}")
        heads[path.parents[1].name] = by_hand + mark + rest.partition("\n")[0].rstrip() + "\n"
    return heads


def _own(role: str) -> list[str]:
    return [name for name, variable in DECLARED.items() if role in variable.roles]


def _options(role: str, head: str) -> Mapping[str, Option]:
    """The words after the mark name variables, or roles for all of theirs."""
    names = _own(role)
    for word in head.partition(MARK)[2].split():
        if word not in DECLARED and not _own(word):
            raise SpecError(f"The spec of the role {role} names {word}, which is neither a role nor a variable.")
        names += _own(word) or [word]
    options = {name: dict(variable_option(DECLARED[name])) for name in names}
    for name, option in options.items():
        if role not in ("site", *DECLARED[name].roles) and option.pop("options", None):
            option["description"].append(f"The role C({DECLARED[name].roles[0]}) describes the keys of an entry.")
    return options


def readme(role: str, spec: Mapping[str, Any]) -> str:
    options = spec.get("options") or {}
    sections = [
        "<!-- `make reference` writes this file from meta/argument_specs.yml. -->",
        f"# daxready.pmem.{role}",
        f"{spec['short_description']}.",
        *paragraphs(spec["description"]),
        "## Example",
        f"```yaml\n{spec.get('examples') or _plain_example(role)}```",
        *(["## Variables", options_table("variable", options)] if options else []),
        *key_sections(options),
        f"`ansible-doc -t role daxready.pmem.{role}` prints the same. The manual is in the collection's `docs/`.",
    ]
    return "\n\n".join(sections) + "\n"


def _plain_example(role: str) -> str:
    return f"- hosts: pmem\n  become: true\n  gather_facts: false\n  roles:\n    - daxready.pmem.{role}\n"
