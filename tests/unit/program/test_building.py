"""Building the one program on the controller."""

import base64
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from ansible import constants
from ansible.errors import AnsibleLookupError
from ansible_collections.daxready.pmem.plugins.lookup import pmem_program
from ansible_collections.daxready.pmem.plugins.module_utils.base import archive
from ansible_collections.daxready.pmem.plugins.plugin_utils import built_program, run_notes
from ansible_collections.daxready.pmem.validation import build, commands, sources


@pytest.fixture
def copy(program, tmp_path, monkeypatch):
    """The collection elsewhere, built, as a tarball leaves it."""
    root = tmp_path / "collection"
    for part in ("validation", "plugins/module_utils", "templates/fio"):
        shutil.copytree(build.ROOT / part, root / part, ignore=shutil.ignore_patterns("__pycache__"))
    (root / "build").mkdir()
    for name in build.NAMES:
        shutil.copy(program, root / "build" / name)
    monkeypatch.setattr(build, "ROOT", root)
    monkeypatch.setattr(sources, "ROOT", root)
    monkeypatch.setattr(constants, "DEFAULT_LOCAL_TMP", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return root


@pytest.fixture
def quickly(monkeypatch):
    monkeypatch.setattr(archive, "_bytecode", lambda *_: b"")


def test_every_command_exists_and_every_module_on_a_node_has_an_action():
    assert all(callable(commands.load(function)) for function in {**commands.PROGRAMS, **commands.MODULES}.values())
    assert [name for name in commands.MODULES if not (build.ROOT / f"plugins/action/{name}.py").exists()] == []


def test_a_built_collection_needs_no_compiler_until_a_source_changes(copy, program, monkeypatch):
    monkeypatch.setenv("CC", "no-such-cc")
    found = pmem_program.describe("pmem-bench", with_content=True)
    assert (Path(found["path"]), base64.b64decode(found["content"])) == (
        copy / "build/pmem-bench",
        program.read_bytes(),
    )

    (copy / "validation/probe/cpu.c").write_text("")
    run_notes.path("fingerprint").unlink()  # the next run
    with pytest.raises(AnsibleLookupError, match=r"no-such-cc can't be run.*Install gcc"):
        pmem_program.describe("pmem-validate", with_content=False)
    assert (copy / "build/pmem-validate").read_bytes() == program.read_bytes()


def test_a_program_without_the_probe_never_passes_for_the_validator(copy, monkeypatch, quickly):
    monkeypatch.setenv("CC", "no-such-cc")
    (copy / "build/pmem-validate").unlink()
    with zipfile.ZipFile(built_program.find(needs_probe=False)) as built:
        assert not [name for name in built.namelist() if name.endswith(build.PROBE)]
    with pytest.raises(build.BuildError, match="no-such-cc"):
        built_program.find()


def test_a_read_only_collection_builds_in_the_users_cache(copy, tmp_path, monkeypatch, quickly):
    shutil.rmtree(copy / "build")
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    monkeypatch.setattr(build, "_build_probe", lambda *_: b"")
    assert tmp_path / "cache" in built_program.find().parents
    assert not (copy / "build").exists()


def test_a_compiler_for_another_machine_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "sh -c 'echo arm64-apple-darwin'")
    with pytest.raises(build.BuildError, match="builds for arm64-apple-darwin"):
        build.compile_probe(tmp_path / "probe")


@pytest.mark.slow
def test_simultaneous_builds_in_different_places_give_the_same_bytes(copy, tmp_path):
    original = Path(build.__file__).resolve().parent.parent
    for output in ("one", "two"):
        (tmp_path / output / "work").mkdir(parents=True)
        for name in ("probe", "probe.sources"):
            shutil.copy(original / "build/work" / name, tmp_path / output / "work")
    builds = [
        subprocess.Popen([sys.executable, root / "validation/build.py", "--output", tmp_path / output])
        for root, output in ((original, "one"), (original, "one"), (copy, "two"))
    ]
    assert [process.wait() for process in builds] == [0, 0, 0]
    assert (tmp_path / "one/pmem-validate").read_bytes() == (tmp_path / "two/pmem-validate").read_bytes()


def test_a_compilers_warning_stops_the_tests_and_no_operator(copy, tmp_path):
    for source in (copy / "validation/probe").iterdir():
        source.unlink()
    (copy / "validation/probe/main.c").write_text('#warning "new"\nint main(void) { return 0; }\n')
    with pytest.raises(build.BuildError, match="new"):
        build.compile_probe(tmp_path / "probe")
    assert build._build_probe(tmp_path, copy / "build", force=True).startswith(b"\x7fELF")


def test_what_an_editor_leaves_behind_is_no_source(copy):
    before = sources.fingerprint()
    for name in ("bats/.run.sh.swp", "bats/run.sh~", "bats/.DS_Store"):
        (copy / "validation" / name).write_text("left")
    assert sources.fingerprint() == before
    (copy / "validation/bats/run.sh").write_text("changed")
    assert sources.fingerprint() != before
