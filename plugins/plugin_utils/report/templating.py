"""The templates in templates/report/. All of the report's HTML comes from them, and they escape what they are given."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from .history.changes import LABELS
from .host_files import file_stem
from .outcomes.outcome import in_words
from .text import counted, describe_evidence, shorten
from .times import minute_of

_DIRECTORY = Path(__file__).parents[3] / "templates" / "report"


def asset(name: str) -> Markup:
    return Markup((_DIRECTORY / name).read_text(encoding="utf-8"))


def render(name: str, **variables: Any) -> str:
    return _environment().get_template(name).render(variables)


def macros(name: str, **variables: Any) -> Any:
    """A template's macros, as functions that see these variables."""
    return _environment().get_template(name).make_module(variables)


@lru_cache(maxsize=4096)
def _with_commands(text: str) -> Markup:
    """Commands stand between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text)))) if "`" in text else escape(text)


@lru_cache(maxsize=None)
def _environment() -> Environment:
    loader = FileSystemLoader(_DIRECTORY)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        counted=counted,
        evidence=describe_evidence,
        figure=lambda value, unit: "" if value is None else f"{value:g}{unit}",
        file_stem=file_stem,
        in_words=in_words,
        minute=minute_of,
        shorten=shorten,
        thousands="{:,}".format,
        with_commands=_with_commands,
    )
    parts: Any = environment.get_template("parts.html.j2").module
    environment.filters["badge"] = lru_cache(maxsize=1024)(parts.badge)  # much quicker than calling the macro
    environment.globals["labels"] = LABELS
    return environment
