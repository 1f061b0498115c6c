"""model/codes.py: the checks, causes and refusal codes as Literals, from the families that explain them."""

from __future__ import annotations

import textwrap
from typing import Iterable

from ansible_collections.daxready.pmem.plugins.plugin_utils.explanations import catalogue

PATH = "plugins/module_utils/model/codes.py"
_LITERALS = '''\
"""`make reference` writes this file from plugins/plugin_utils/explanations/, whose texts stay on the controller."""

from __future__ import annotations

from typing import Literal
'''


def source() -> str:
    groups: dict[str, Iterable[Iterable[str]]] = {
        f"{judge.title()}Check": [[check.id for check in catalogue.CHECKS if check.judged_by == judge]]
        for judge in ("node", "recipe", "controller")
    }
    groups["RefusalCode"] = catalogue.REFUSAL_CODES
    groups["CheckCause"] = [family.entries for family in catalogue.CAUSE_FAMILIES]
    return "\n".join([_LITERALS, *(_literal(name, words) for name, words in groups.items())])


def _literal(name: str, groups: Iterable[Iterable[str]]) -> str:
    """Each group starts a line, so that changes to different families merge."""
    lines = [" ".join(f'"{word}",' for word in group) for group in groups]
    wrapped = "\n".join(textwrap.fill(line, 116, break_on_hyphens=False) for line in lines)
    return f"{name} = Literal[\n{textwrap.indent(wrapped, '    ')}\n]  # fmt: skip\n"
