"""A module's arguments, checked on the controller against the options in its documentation."""

from __future__ import annotations

from importlib import import_module
from typing import Any, Mapping

import yaml
from ansible.errors import AnsibleActionFail
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.common.yaml import SafeLoader

from ..doc_fragments.layout import ModuleDocFragment


def checked(module: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """With their defaults, and converted to their types."""
    documentation = yaml.load(import_module(f"..modules.{module}", __package__).DOCUMENTATION, SafeLoader)
    shared = ModuleDocFragment.DOCUMENTATION if "extends_documentation_fragment" in documentation else "options: {}"
    options = {**yaml.load(shared, SafeLoader)["options"], **documentation.get("options", {})}
    result = ArgumentSpecValidator(options).validate(dict(given))
    if result.error_messages:
        raise AnsibleActionFail(f"{module}: {' '.join(result.error_messages)}")
    return dict(result.validated_parameters)
