"""Builds pmem-validate and pmem-bench: each one zipapp, with the code that it imports and the static probe."""

from __future__ import annotations

import argparse
import ast
import fcntl
import importlib.util
import io
import marshal
import os
import re
import shlex
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Iterator, Mapping

if __package__ or TYPE_CHECKING:
    from . import sources
else:  # run as a script
    import sources

ROOT = sources.ROOT
PACKAGE = "daxready"  # in an archive, what stands for the collection's directory
PROBE = "build/work/probe"  # where bundle.py looks for it, in an archive and in a checkout
C_FLAGS = ("-std=c11", "-D_GNU_SOURCE=", "-O2", "-pthread")
_STRICT = ("-Wall", "-Wextra", "-Werror")  # only for the tests: a newer compiler's warning must not stop an operator
_STATIC = ("-static", "-s", "-Wl,--gc-sections", "-Wl,--build-id=none")
# These import only inside functions what changes regions, which neither program calls.
_CHANGES_LAZILY = re.compile(r"/regions/(interface|\w+/backend)\.py$")
_COMPILED = "compiled"  # where the launcher looks for the bytecode
_PORTABLE_MARSHAL = 2  # every Python reads it, and equal values give equal bytes


class BuildError(Exception):
    """The message says what to install or set."""


def build(name: str, directory: Path, force: bool = False) -> Path:
    """Bring one program up to date. Of several callers at once, one builds and the others wait."""
    target = directory / name
    if not force and is_current(name, directory):
        return target
    (directory / "work").mkdir(parents=True, exist_ok=True)
    with open(directory / "work" / "lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if force or not is_current(name, directory):
            fingerprint = sources.fingerprint_of(name)  # first: a source edited meanwhile then causes another build
            with tempfile.TemporaryDirectory(dir=directory / "work") as scratch:
                probe = _build_probe(directory / "work", Path(scratch), force)
                unfinished = Path(scratch, name)
                unfinished.write_bytes(_archive(_members(sources.PROGRAMS[name], probe), fingerprint))
                unfinished.chmod(0o755)
                unfinished.replace(target)
    return target


def is_current(name: str, directory: Path) -> bool:
    return sources.is_built_from(sources.fingerprint_of(name), directory / name)


def _imported_by(entry: str) -> dict[str, bytes]:
    """The sources of a module and of all that it imports from this collection, by path."""
    found: dict[str, bytes] = {}
    waiting = [entry.split(".")]
    while waiting:
        for path in _files_of(waiting.pop()):
            if path not in found:
                found[path] = (ROOT / path).read_bytes()
                waiting += _relative_imports(path, found[path])
    return found


def _files_of(module: list[str]) -> list[str]:
    """What Python runs to import a dotted name. Its last part may be a function or a class, which has no file."""
    prefixes = ["/".join(module[: length + 1]) for length in range(len(module))]
    candidates = [path for prefix in prefixes for path in (f"{prefix}/__init__.py", f"{prefix}.py")]
    return [path for path in candidates if (ROOT / path).is_file()]


def _relative_imports(path: str, source: bytes) -> Iterator[list[str]]:
    """Also those inside functions. The collection's own modules are always imported by a relative name."""
    try:
        tree = ast.parse(source, path)
    except SyntaxError as error:
        raise BuildError(f"{path}, line {error.lineno}: {error.msg}") from None
    for statement in tree.body if _CHANGES_LAZILY.search(path) else ast.walk(tree):
        if isinstance(statement, ast.ImportFrom) and statement.level:
            package = path.split("/")[: -statement.level]
            module = statement.module.split(".") if statement.module else []
            yield from ([*package, *module, imported.name] for imported in statement.names)


def _build_probe(work: Path, scratch: Path, force: bool) -> bytes:
    probe, stamp = work / "probe", work / "probe.sources"
    wanted = f"{sources.digest(sources.read(sources.PROBE_SOURCES))} {C_FLAGS} {_STATIC} {os.environ.get('CC', '')}"
    if force or not (probe.exists() and stamp.exists() and stamp.read_text() == wanted):
        _compile(scratch / "probe", *_STATIC)
        (scratch / "probe").replace(probe)
        stamp.write_text(wanted)
    return probe.read_bytes()


def compile_probe(output: Path, *flags: str) -> None:
    """For the tests, in which a warning is an error."""
    _compile(output, *_STRICT, *flags)


def _compile(output: Path, *flags: str) -> None:
    try:
        compiler = shlex.split(os.environ.get("CC", "")) or ["cc"]
    except ValueError as error:
        raise BuildError(f"The variable CC is not a command: {error}.") from None
    machine = _run_compiler([*compiler, "-dumpmachine"]).strip()
    if not (machine.startswith("x86_64") and "linux" in machine):
        raise BuildError(
            f"{compiler[0]} builds for {machine}, and the probe is for x86-64 Linux. Set CC to a cross-compiler, "
            "or install the collection from its tarball, which needs none."
        )
    files = [name for name in sources.read(sources.PROBE_SOURCES) if name.endswith(".c")]
    _run_compiler([*compiler, *C_FLAGS, *flags, "-o", str(output.resolve()), *files])


def _run_compiler(command: list[str]) -> str:
    try:
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600, check=False)
    except OSError as error:
        raise BuildError(
            f"The C compiler {command[0]} can't be run: {error.strerror}. Install gcc and the static C library "
            "(libc6-dev, glibc-static or glibc-devel-static), or set CC. Or install the collection from its tarball, "
            "which needs no compiler."
        ) from None
    except subprocess.TimeoutExpired:
        raise BuildError(f"The C compiler {command[0]} did not finish.") from None
    if done.returncode:
        hint = "\nInstall the static C library: glibc-static or glibc-devel-static." if "find -l" in done.stderr else ""
        raise BuildError(f"The probe could not be built with {command[0]}:\n{done.stderr.strip()}{hint}")
    return done.stdout


def _members(program: sources.Program, probe: bytes) -> dict[str, bytes]:
    files = {**_imported_by(program.entry), **sources.read(program.data)}
    members = {f"{PACKAGE}/{name}": content for name, content in files.items()}
    for name in [name for name in members if name.endswith(".py")]:
        for parent in list(Path(name).parents)[:-1]:
            members.setdefault(f"{parent.as_posix()}/__init__.py", b"")
    # Python can't cache what it compiles from an archive. Other versions than this one fall back on the sources.
    modules = {_module_name(name): (name, _bytecode(name, members[name])) for name in members if name.endswith(".py")}
    compiled = importlib.util.MAGIC_NUMBER + marshal.dumps(dict(sorted(modules.items())), _PORTABLE_MARSHAL)
    launch = f'\n\nlaunch("{PACKAGE}.{program.entry}", os.path.dirname(__file__))\n'
    main = (ROOT / sources.LAUNCHER).read_bytes() + launch.encode()
    return {**members, "__main__.py": main, _COMPILED: compiled, f"{PACKAGE}/{PROBE}": probe}


def _module_name(path: str) -> str:
    return path[: -len(".py")].replace("/__init__", "").replace("/", ".")


def _bytecode(name: str, source: bytes) -> bytes:
    tree = ast.parse(source, name)
    _drop_annotations(tree)
    return marshal.dumps(compile(ast.fix_missing_locations(tree), name, "exec", dont_inherit=True, optimize=0))


def _drop_annotations(tree: ast.Module) -> None:
    """NamedTuple and TypedDict compile the annotation of each field as they are imported, and nothing reads it."""
    tree.body = [line for line in tree.body if not (isinstance(line, ast.ImportFrom) and line.module == "__future__")]
    for node in ast.walk(tree):
        if isinstance(node, ast.AnnAssign):
            node.annotation = ast.Name("object", ast.Load())
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None


def _archive(members: Mapping[str, bytes], fingerprint: str) -> bytes:
    buffer = io.BytesIO()
    buffer.write(sources.heading(fingerprint))
    with zipfile.ZipFile(buffer, "a") as archive:
        for name in sorted(members):
            entry = zipfile.ZipInfo(name)  # dated 1980, so that equal sources give equal bytes
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, members[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _link_status(directory: Path) -> None:
    """pmem-status is the validator, started under that name."""
    link = directory / "pmem-status"
    if (directory / "pmem-validate").exists():
        with suppress(FileExistsError):  # an earlier build made it
            link.symlink_to("pmem-validate")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROGRAM", help=f"{' or '.join(sources.PROGRAMS)} (default: both)")
    parser.add_argument("--output", type=Path, default=ROOT / "build", metavar="DIR")
    parser.add_argument(
        "--force", action="store_true", help="build even if the program is up to date, for example after changing CC"
    )
    options = parser.parse_args()
    if set(options.names) - set(sources.PROGRAMS):
        parser.error(f"the programs are {' and '.join(sources.PROGRAMS)}")
    try:
        for name in options.names or sources.PROGRAMS:
            build(name, options.output, options.force)
        _link_status(options.output)
    except (BuildError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
