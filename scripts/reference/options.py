"""The options of an argument spec, as Markdown."""

from __future__ import annotations

import json
import re
from typing import Any, Iterable, Iterator, Mapping, Sequence

Option = Mapping[str, Any]


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (headings, *rows)]
    lines.insert(1, "|---" * len(headings) + "|")
    return "\n".join(lines)


def options_table(heading: str, options: Mapping[str, Option]) -> str:
    rows = [(f"`{name}`", default(option), meaning(option)) for name, option in options.items()]
    return table((heading, "default", "meaning"), rows)


def key_sections(options: Mapping[str, Option]) -> Iterator[str]:
    """A heading and a table for each variable whose entries have keys."""
    for name, option in options.items():
        if "options" in option:
            yield f"## Keys of `{name}`"
            yield options_table("key", option["options"])


def default(option: Option) -> str:
    if option.get("required"):
        return "required"
    value = option.get("default")
    if value is None:
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def meaning(option: Option) -> str:
    sentences = paragraphs(option["description"])
    if "choices" in option:
        sentences.append(f"Choices: {', '.join(f'`{choice}`' for choice in option['choices'])}.")
    return " ".join(sentences)


def paragraphs(description: str | list[str]) -> list[str]:
    return [_markdown(text) for text in ([description] if isinstance(description, str) else description)]


def _markdown(text: str) -> str:
    """Ansible's markup for code, values, options, modules and environment variables."""
    return re.sub(r"\b[CVOME]\(([^)]*)\)", r"`\1`", " ".join(text.split()))
