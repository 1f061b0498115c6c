"""Debian's unmodified ipmctl and the shim: fetched and compiled once, into the lab's cache. Nothing is installed."""

from __future__ import annotations

import functools
import shutil
import sys
import tempfile
from pathlib import Path

from ..image import LabError, cache_directory, recipe_key
from ..packages import made_once, run, unpack_command

SHIM = Path(__file__).resolve().parent / "shim"
DEBIAN_RELEASES = {3: "bookworm", 2: "bullseye"}  # by ipmctl's major version


@functools.lru_cache(maxsize=None)
def ensure_ipmctl(version: int) -> Path:
    """A directory whose bin/ipmctl runs that major version of ipmctl with the shim."""
    cache = cache_directory() / "ipmctl"
    if {" ", ":"} & set(str(cache)):
        raise LabError(f"the shim can't be loaded from {cache}; set DAXREADY_CACHE to a path without spaces or colons")
    release = DEBIAN_RELEASES[version]
    debian = made_once(cache / release, functools.partial(_fetch, release))
    return made_once(cache / f"{release}-{recipe_key(SHIM)}", functools.partial(_add_shim, debian))


def _fetch(release: str, directory: Path) -> None:
    print(f"lab: fetching ipmctl from Debian {release}, once", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "tree")
        _run(*unpack_command("ipmctl", release, tree))
        shutil.copy(tree / "usr/bin/ipmctl", directory)
        for library in tree.glob("usr/lib/x86_64-linux-gnu/libipmctl.so.?"):
            shutil.copy(library, directory)


def _add_shim(debian: Path, directory: Path) -> None:
    shutil.copytree(debian, directory / "debian")
    (directory / "bin").mkdir()
    shutil.copy(SHIM / "ipmctl", directory / "bin")
    sources = sorted(map(str, SHIM.glob("*.c")))
    libraries = ["-Wl,--no-as-needed", "-l:libdl.so.2"]  # where dlsym is before glibc 2.34
    _run("cc", "-O2", "-Wall", "-shared", "-fPIC", "-o", str(directory / "shim.so"), *sources, *libraries)


def _run(*command: str) -> None:
    if not shutil.which(command[0]):
        raise LabError(f"{command[0]} is missing; `make optane-tools` installs what the Optane simulator needs")
    run(*command)


if __name__ == "__main__":
    try:
        for each in DEBIAN_RELEASES:
            ensure_ipmctl(each)
    except LabError as error:
        sys.exit(f"lab: {error}")
