"""Each role's README, and the variables that its argument spec copies from other roles."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, Mapping

import yaml

from .options import Option, key_sections, options_table, paragraphs

COPY_MARK = "      # `make role-docs` copies the rest from other roles:"
NO_VALIDATION = """\
# Written by `make role-docs`. When Ansible runs the role, it reads this file instead of argument_specs.yml, and so adds
# no validation task. daxready checks its variables itself, so that the report can say what is wrong with them.
argument_specs: {}
"""
_SITE_ROLES = ("preflight", "regions", "namespaces", "filesystems", "validate", "report")
_OPTION = re.compile(r"^      (pmem_\w+):\n(?:        .*\n)+", re.MULTILINE)


class SpecError(Exception):
    """A spec that the README can't be written from."""


def generated_files(roles: Path) -> dict[Path, str]:
    """What each generated file should hold."""
    files = {}
    for role, spec in _completed_specs(roles).items():
        files[roles / role / "meta" / "argument_specs.yml"] = spec
        files[roles / role / "meta" / "argument_specs"] = NO_VALIDATION
        files[roles / role / "README.md"] = readme(role, _entry_point(spec))
    return files


def options_by_role(roles: Path) -> dict[str, Mapping[str, Option]]:
    """First the roles that site.yml runs, in its order, because their words for a variable are the general ones."""
    specs = _completed_specs(roles)
    names = [name for name in _SITE_ROLES if name in specs] + [name for name in specs if name not in _SITE_ROLES]
    return {name: _entry_point(specs[name]).get("options") or {} for name in names}


def _completed_specs(roles: Path) -> dict[str, str]:
    """A role whose name starts with an underscore is private, and has no spec."""
    public = [role for role in sorted(roles.iterdir()) if (role / "meta").is_dir() and not role.name.startswith("_")]
    specs = {role.name: (role / "meta" / "argument_specs.yml").read_text() for role in public}
    own_options = {name: _own_options(spec) for name, spec in specs.items()}
    return {name: _with_copies(name, spec, own_options) for name, spec in specs.items()}


def _entry_point(spec: str) -> Any:
    return yaml.safe_load(spec)["argument_specs"]["main"]


def _own_options(spec: str) -> dict[str, str]:
    """The text of each variable that is written by hand, by its name."""
    by_hand = spec.partition(COPY_MARK)[0]
    return {option[1]: option[0] for option in _OPTION.finditer(by_hand)}


def _with_copies(role: str, spec: str, own_options: Mapping[str, Mapping[str, str]]) -> str:
    """An argument spec can't include another. The words after the mark name variables, or roles for all of theirs."""
    by_hand, mark, rest = spec.partition(COPY_MARK)
    if not mark:
        return spec
    words = rest.partition("\n")[0].split()
    copies: dict[str, str] = {}
    for word in words:
        copies.update(_options_named(word, role, own_options))
    copied = "".join(text for name, text in copies.items() if name not in own_options[role])
    return f"{by_hand}{mark} {' '.join(words)}\n{copied}"


def _options_named(word: str, role: str, own_options: Mapping[str, Mapping[str, str]]) -> Mapping[str, str]:
    if word in own_options:
        return own_options[word]
    # Several roles may describe a variable in their own words. The one that site.yml runs has the general ones.
    general_first = sorted(own_options, key=lambda name: name not in _SITE_ROLES)
    for home in general_first:
        if word in own_options[home]:
            return {word: own_options[home][word]}
    raise SpecError(f"The role {role} copies {word}, which is neither a role nor a variable in another role's spec.")


def readme(role: str, spec: Mapping[str, Any]) -> str:
    options = spec.get("options") or {}
    sections = [
        "<!-- `make role-docs` writes this file from meta/argument_specs.yml. -->",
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
