"""Renders the fio templates on a node, which has no Jinja2.

It knows `{{ a.b }}`, and `for`, `if` and `include` on lines of their own, as Jinja2 renders them with trim_blocks,
lstrip_blocks and keep_trailing_newline. Any other syntax is an error, never a guess.
"""

from __future__ import annotations

import re
from typing import Any, Callable, Iterator, Mapping

_PATH = r"([a-z_]+(?:\.[a-z_]+)*)"
_VALUE = re.compile(rf"\{{\{{ {_PATH} \}}\}}")
_STATEMENT = re.compile(r" *\{% (.*) %\}\n")


def render(name: str, variables: Mapping[str, Any], read: Callable[[str], str]) -> str:
    return "".join(_render(iter(read(name).splitlines(keepends=True)), variables, read))


def _render(lines: Iterator[str], variables: Mapping[str, Any], read: Callable[[str], str]) -> Iterator[str]:
    for line in lines:
        statement = _statement(line)
        if loop := re.fullmatch(rf"for ([a-z_]+) in {_PATH}", statement):
            body = _body(lines, "endfor")
            for item in _look_up(loop[2], variables):
                yield from _render(iter(body), {**variables, loop[1]: item}, read)
        elif condition := re.fullmatch(f"if {_PATH}", statement):
            body = _body(lines, "endif")
            yield from _render(iter(body if _look_up(condition[1], variables) else ()), variables, read)
        elif included := re.fullmatch(r'include "([\w.-]+)"', statement):
            yield render(included[1], variables, read)
        elif re.search(r"\{[{%#]", _VALUE.sub("", line)):
            raise ValueError(f"a fio template uses more of Jinja2 than a node can render: {line.strip()}")
        else:
            yield _VALUE.sub(lambda match: str(_look_up(match[1], variables)), line)


def _statement(line: str) -> str:
    match = _STATEMENT.fullmatch(line)
    return match[1] if match else ""


def _body(lines: Iterator[str], end: str) -> list[str]:
    body: list[str] = []
    depth = 0
    for line in lines:
        statement = _statement(line)
        if statement == end and not depth:
            return body
        depth += statement.startswith(("for ", "if ")) - statement.startswith("end")
        body.append(line)
    raise ValueError(f"a fio template lacks an {end}")


def _look_up(path: str, variables: Mapping[str, Any]) -> Any:
    value: Any = variables
    for key in path.split("."):
        value = value[key]
    return value
