"""Imports the collection's code from Ansible's payload, compiling each source once a boot.

zipimport compiles every file twice on every call, which on a slow node takes longer than reading and planning it.
"""

from __future__ import annotations

import marshal
import os
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import MAGIC_NUMBER, source_hash
from types import CodeType, ModuleType
from zipimport import zipimporter

CACHE = "/run/daxready-bytecode"  # only root can create it, and it is gone after a reboot


class CachingImporter:
    def __init__(self, payload: zipimporter, package: str, cache: str) -> None:
        self._payload, self._prefix, self._cache = payload, f"{package}.", cache

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        if not name.startswith(self._prefix):
            return None
        path = os.path.join(self._payload.archive, *name.split(".")) + ".py"
        try:
            return ModuleSpec(name, self, origin=path, loader_state=self._payload.get_data(path))  # type: ignore[arg-type]
        except OSError:  # a package, which is left to zipimport
            return None

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        exec(self._code(module.__name__, module.__spec__.loader_state), module.__dict__)

    def _code(self, name: str, source: bytes) -> CodeType:
        short_name = name[len(self._prefix) :]
        cached = f"{self._cache}/{short_name}-{MAGIC_NUMBER.hex()}-{source_hash(source).hex()}"
        with suppress(OSError, EOFError, ValueError), open(cached, "rb") as file:
            code: CodeType = marshal.loads(file.read())
            return code
        code = compile(source, f"{short_name.replace('.', '/')}.py", "exec", dont_inherit=True)
        with suppress(OSError):
            os.makedirs(self._cache, mode=0o700, exist_ok=True)
            with open(f"{cached}.{os.getpid()}", "wb") as partial:
                partial.write(marshal.dumps(code))
            os.replace(partial.name, cached)
        return code


def use_cache() -> None:
    """Call before importing anything else of the collection. Outside a payload it does nothing."""
    loader = __spec__.loader if __spec__ else None
    if isinstance(loader, zipimporter) and __package__:
        sys.meta_path.insert(0, CachingImporter(loader, __package__, CACHE))
