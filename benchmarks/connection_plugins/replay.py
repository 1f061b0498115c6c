"""For controller_cost.py: a connection that goes nowhere, and answers each module as one real node once did."""

from __future__ import annotations

DOCUMENTATION = """
name: replay
short_description: Answer modules from recorded results
description: The directory in the variable REPLAY_DIRECTORY of the environment holds one MODULE.json for each module.
author: The daxready maintainers
"""

import os
import re
from pathlib import Path

from ansible.plugins.connection import ConnectionBase


class Connection(ConnectionBase):  # type: ignore[misc]
    transport = "replay"
    has_pipelining = True
    always_pipeline_modules = True

    def _connect(self) -> Connection:
        return self

    def exec_command(self, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        for result in Path(os.environ["REPLAY_DIRECTORY"]).glob("*.json"):
            if re.search(rf'(\.modules\.|"module": "){result.stem}'.encode(), in_data or b""):
                return 0, result.read_bytes(), b""
        return 1, b"", f"nothing was recorded for {cmd}".encode()

    def put_file(self, in_path: str, out_path: str) -> None:
        raise NotImplementedError("a converged run transfers no file")

    def fetch_file(self, in_path: str, out_path: str) -> None:
        raise NotImplementedError("a converged run transfers no file")

    def close(self) -> None:
        self._connected = False
