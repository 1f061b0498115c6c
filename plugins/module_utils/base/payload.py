"""Ansible sends a module's code as a zip file of sources, which the node compiles on every call."""

from __future__ import annotations

import os
import sys
from zipimport import zipimporter


class _Importer(zipimporter):
    def get_filename(self, fullname: str) -> str:
        """zipimport's own compiles the whole source, only to learn its path."""
        path = os.path.join(self.archive, self.prefix, fullname.rpartition(".")[2])
        return os.path.join(path, "__init__.py") if self.is_package(fullname) else f"{path}.py"


def compile_sources_once() -> None:
    """Call it before importing the rest of the collection. Outside a zip file it does nothing."""
    if __spec__ and isinstance(__spec__.loader, zipimporter):
        sys.path_hooks.insert(0, _Importer)
