"""validation/certificate.schema.json, from the types that the validator fills in.

The comment beside a field is its description. The fields below the comment in `_OPTIONAL` are not required.
"""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args, get_origin, get_type_hints, is_typeddict

from ansible_collections.daxready.pmem.plugins.module_utils.contracts import certificate, checks

PATH = "validation/certificate.schema.json"
_OPTIONAL = "# A certificate may lack the rest."
_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
# Others refer to these by name, as `#/$defs/module`.
_NAMED = {
    checks.Check: "check",
    certificate.ModuleEntry: "module",
    certificate.RegionEntry: "region",
    certificate.NamespaceEntry: "namespace",
    certificate.FilesystemEntry: "filesystem",
    certificate.RamEntry: "ram",
    certificate.CxlDeviceEntry: "cxl_device",
    certificate.CxlRegionEntry: "cxl_region",
}
# Where a field's type says too little, or too much: a later release may add checks and causes.
_BY_HAND: dict[tuple[type, str], dict[str, Any]] = {
    (certificate.Certificate, "schema"): {"const": certificate.SCHEMA},
    (certificate.Certificate, "time"): {"type": "string", "pattern": r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$"},
    (certificate.Certificate, "seconds"): {"type": "number", "minimum": 0},
    (checks.Check, "id"): {"type": "string"},
    (checks.Check, "cause"): {"type": ["string", "null"], "pattern": "^[a-z0-9-]+$"},
    (checks.Check, "seconds"): {"type": "number", "minimum": 0},
}


def text() -> str:
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$comment": "`make reference` writes this file from plugins/module_utils/contracts/certificate.py.",
        "title": "pmem-validate certificate",
        "description": inspect.getdoc(certificate.Certificate),
        **_object(certificate.Certificate),
        "$defs": {name: _object(kind) for kind, name in _NAMED.items()},
    }
    return json.dumps(schema, indent=2) + "\n"


def _object(kind: type) -> dict[str, Any]:
    source = inspect.getsource(kind)
    required = re.findall(r"(?m)^    (\w+): ", source.partition(_OPTIONAL)[0])
    properties = {name: {**(_BY_HAND.get((kind, name)) or _value(hint))} for name, hint in get_type_hints(kind).items()}
    for name, comment in re.findall(r"(?m)^    (\w+): .*  # (.*)", source):
        properties[name]["description"] = comment
    return {"type": "object", **({"required": required} if required else {}), "properties": properties}


def _value(hint: Any) -> dict[str, Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if is_typeddict(hint):
        return {"$ref": f"#/$defs/{_NAMED[hint]}"} if hint in _NAMED else _object(hint)
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (list, Sequence):
        return {"type": "array", "items": _value(arguments[0])}
    if origin in (dict, Mapping):
        return {"type": "object", **({} if arguments[1] is Any else {"additionalProperties": _value(arguments[1])})}
    return {"type": [_JSON_TYPES[each] for each in arguments] if arguments else _JSON_TYPES[hint]}
