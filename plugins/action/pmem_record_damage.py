"""Records a node's media errors on the controller. It never contacts the node."""

from __future__ import annotations

import json
from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils import damage_record
from ..plugin_utils.failures import said_once
from ..plugin_utils.module_arguments import checked


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        arguments = checked("pmem_record_damage", self._task.args)
        host, damage = str(task_vars["inventory_hostname"]), json.loads(json.dumps(arguments["damage"]))
        path = damage_record.path_of(arguments["directory"], host)
        try:
            changed = damage_record.add(path, host, arguments["event"], damage, self._task.check_mode)
            if damage.get("namespaces") and not self._task.check_mode:
                damage = damage_record.read_entries(path)[-1]
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            message = f"The damage can't be recorded in {path}: {reason}. Fix that, or set pmem_report_dir."
            return said_once({"failed": True, "outcome": "error", "msg": message})
        return {"changed": changed, "path": str(path), "recorded": damage.get("namespaces", [])}
