"""The start of each zipapp's __main__.py. It has to run on Python 3.6, the `python3` of RHEL 8 and SLES 15."""

import gc
import marshal
import os
import sys
import zipimport
from importlib.machinery import ModuleSpec
from importlib.util import MAGIC_NUMBER

OLDEST = (3, 8)
INCOMPLETE = 3
COMPILED = "compiled"  # the member that holds every module's bytecode, after the compiling Python's magic number


class Importer:
    """Imports the program's own modules. zipimport reads and compiles each one twice, which slows every start."""

    def __init__(self, archive: str) -> None:
        self._archive = archive
        self.get_data = zipimport.zipimporter(archive).get_data
        stored = self.get_data(COMPILED)
        self._is_for_this_python = stored.startswith(MAGIC_NUMBER)
        self._modules = marshal.loads(stored[len(MAGIC_NUMBER) :])

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> "ModuleSpec | None":
        if name not in self._modules:
            return None
        origin = f"{self._archive}/{self._modules[name][0]}"
        spec = ModuleSpec(name, self, origin=origin, is_package=origin.endswith("/__init__.py"))  # type: ignore[arg-type]
        spec.has_location = True
        return spec

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: object) -> None:
        names = vars(module)
        path, bytecode = self._modules[names["__name__"]]
        code = marshal.loads(bytecode) if self._is_for_this_python else compile(self.get_data(path), path, "exec")
        exec(code, names)


def launch(module: str, archive: str) -> None:
    if sys.version_info < OLDEST:
        for minor in range(20, OLDEST[1] - 1, -1):
            try:
                os.execvp(f"python3.{minor}", [f"python3.{minor}", *sys.argv])
            except OSError:
                continue
        print(f"{sys.argv[0]} needs Python 3.8 or later, and found none.", file=sys.stderr)
        sys.exit(INCOMPLETE)
    sys.meta_path.insert(0, Importer(archive))
    sys.path[:] = [entry for entry in sys.path if entry != archive]
    # Importing makes no garbage, and what it does make lasts to the end.
    gc.disable()
    main = __import__(module, fromlist=["main"]).main
    gc.freeze()
    gc.enable()
    sys.exit(main())
