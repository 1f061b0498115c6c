"""HOST.json: its name and its text."""

from __future__ import annotations

import hashlib
import json
from typing import Any, Mapping
from urllib.parse import quote

_LONGEST_STEM = 200
RECORD_ENDINGS = (".erasure", ".damage")  # HOST.erasure.json must not be the certificate of a host "HOST.erasure"


def file_stem(host: str) -> str:
    """An ordinary host name as it is; any other, escaped so that it is one visible file and no other host's."""
    stem = quote(host, safe="", errors="surrogatepass")
    if stem.startswith("."):
        stem = "%2E" + stem[1:]
    if stem.endswith(RECORD_ENDINGS):
        stem = "%2E".join(stem.rsplit(".", 1))
    if len(stem) > _LONGEST_STEM:
        stem = f"{stem[: _LONGEST_STEM - 17]}+{hashlib.sha256(stem.encode()).hexdigest()[:16]}"
    return stem


def as_text(document: Mapping[str, Any]) -> str:
    """A line for each field, check, module and region. json's own indenting takes several times as long."""
    return _object(document, "") + "\n"


def _object(fields: Mapping[str, Any], indent: str) -> str:
    inner = indent + "  "
    lines = [f"{inner}{json.dumps(name)}: {_field(name, value, inner)}" for name, value in fields.items()]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _field(name: str, value: Any, indent: str) -> str:
    if name == "topology" and isinstance(value, dict):
        return _object(value, indent)
    if value and isinstance(value, list) and isinstance(value[0], dict) and value[0]:
        # No string can hold this, since the quotes in a string are escaped.
        item_start = "{" + json.dumps(next(iter(value[0]))) + ":"
        items = json.dumps(value)[1:-1].replace(f", {item_start}", f",\n{indent}  {item_start}")
        return f"[\n{indent}  {items}\n{indent}]"
    return json.dumps(value)
