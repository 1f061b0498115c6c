"""Building the program, installing it, and its command line."""

import base64
import glob
import hashlib
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from ansible_collections.daxready.pmem.plugins.lookup import pmem_program
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError
from ansible_collections.daxready.pmem.plugins.module_utils.operations.program import install, is_installed
from ansible_collections.daxready.pmem.validation import build, sources
from ansible_collections.daxready.pmem.validation.pmem_validate import VERSION, cli, options

without_pmem = pytest.mark.skipif(bool(glob.glob("/sys/bus/nd/devices/*")), reason="this machine has persistent memory")


@pytest.fixture
def copy(program, tmp_path, monkeypatch):
    """The collection elsewhere, built, as a tarball leaves it."""
    root = tmp_path / "collection"
    for part in ("validation", "plugins/module_utils"):
        shutil.copytree(build.ROOT / part, root / part, ignore=shutil.ignore_patterns("__pycache__"))
    (root / "build").mkdir()
    shutil.copy(program, root / "build")
    monkeypatch.setattr(build, "ROOT", root)
    monkeypatch.setattr(sources, "ROOT", root)
    return root


@without_pmem
def test_a_machine_without_persistent_memory_is_told_of_the_demo(program):
    done = subprocess.run([program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (3, "")
    assert "no persistent memory" in done.stdout
    assert "make demo" in done.stdout


@without_pmem
def test_it_is_certified_if_the_layout_declares_none(program, tmp_path):
    command = [program, "--layout", "-", "--format", "json", "--output", tmp_path / "out.json"]
    done = subprocess.run(command, input='{"pmem_namespaces": []}', capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    assert json.loads((tmp_path / "out.json").read_text())["memory"]["kind"] == "none"


@without_pmem
def test_output_never_replaces_what_is_not_a_file(program, tmp_path, capsys):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "none.json").write_text('{"format": 1, "declared": {"pmem_namespaces": []}}')
    assert cli.main(["--output", str(tmp_path / "pipe"), "--layout", str(tmp_path / "none.json")]) == 3
    assert "not a regular file" in capsys.readouterr().err
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--only hugepages", "Did you mean huge-pages?"),
        ("--only ,", "names no check"),
        ("--waive all", "Choose from: layout"),
        ("--threshold media_celcius=70", "Did you mean media_celsius?"),
        ("--threshold spares_percent=nan", "from 0 to 100"),
        ("--timeout 0", "above 0"),
        ("--passive --scratch a", "can't use --scratch"),
        ("--keep data0", "whole node"),
        ("--site-checks /nonexistent", "not a directory"),
        ("--layout /nonexistent", "can't be read"),
    ],
)
def test_wrong_usage(arguments, message, capsys):
    assert cli.main(arguments.split()) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pmem_namespaces: []", "is not JSON"),
        ('{"namespaces": []}', "neither"),
        ('{"format": 1, "declared": null}', "neither"),
        ('{"pmem_namespaces": [{"name": "a", "mdoe": "fsdax"}]}', "mdoe"),
    ],
)
def test_a_wrong_layout(text, message, tmp_path, capsys):
    (tmp_path / "layout").write_text(text)
    assert cli.main(["--layout", str(tmp_path / "layout")]) == 2
    assert message in capsys.readouterr().err


def test_options_as_people_type_them():
    read = options.parse(["a", "--only", "Huge_Pages, numa", "b", "--only=numa", "--threshold", "spares-percent=5 %"])
    assert (read.targets, read.only, read.thresholds.spares_percent) == (("a", "b"), ("huge-pages", "numa"), 5)


def test_the_archive_has_no_comment_which_would_keep_python_3_6_from_finding_a_newer_one(program):
    with zipfile.ZipFile(program) as archive:
        assert archive.comment == b""


def test_the_version_is_the_collections():
    assert yaml.safe_load((build.ROOT / "galaxy.yml").read_text())["version"] == VERSION


def test_a_built_collection_needs_no_compiler_until_a_source_changes(copy, program, monkeypatch):
    monkeypatch.setenv("CC", "no-such-cc")
    found = pmem_program.describe("pmem-validate", with_content=True)
    assert (Path(found["path"]).parent, base64.b64decode(found["content"])) == (copy / "build", program.read_bytes())

    (copy / "validation/probe/cpu.c").write_text("")
    with pytest.raises(Exception, match=r"no-such-cc can't be run.*Install gcc"):
        pmem_program.describe("pmem-validate", with_content=False)
    assert (copy / "build/pmem-validate").read_bytes() == program.read_bytes()


def test_a_read_only_collection_builds_in_the_users_cache(copy, tmp_path, monkeypatch):
    (copy / "build/pmem-validate").unlink()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    monkeypatch.setattr(build, "_build_probe", lambda *_: b"")
    monkeypatch.setattr(build, "_bytecode", lambda *_: b"")
    assert tmp_path / "cache" in Path(pmem_program.describe("pmem-validate", with_content=False)["path"]).parents
    assert not list((copy / "build").iterdir())


def test_a_compiler_for_another_machine_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "sh -c 'echo arm64-apple-darwin'")
    with pytest.raises(build.BuildError, match="builds for arm64-apple-darwin"):
        build.compile_probe(tmp_path / "probe")


def test_simultaneous_builds_in_different_places_give_the_same_bytes(copy, tmp_path):
    original = Path(build.__file__).resolve().parent.parent
    for output in ("one", "two"):
        (tmp_path / output / "work").mkdir(parents=True)
        for name in ("probe", "probe.sources"):
            shutil.copy(original / "build/work" / name, tmp_path / output / "work")
    builds = [
        subprocess.Popen([sys.executable, root / "validation/build.py", "pmem-validate", "--output", tmp_path / output])
        for root, output in ((original, "one"), (original, "one"), (copy, "two"))
    ]
    assert [process.wait() for process in builds] == [0, 0, 0]
    assert (tmp_path / "one/pmem-validate").read_bytes() == (tmp_path / "two/pmem-validate").read_bytes()


def test_installing_checks_what_was_sent(tmp_path):
    path, sha256 = str(tmp_path / "program"), hashlib.sha256(b"new").hexdigest()
    Path(path).write_bytes(b"old")
    with pytest.raises(NodeError, match="checksum"):
        install(path, sha256, base64.b64encode(b"ne").decode())
    assert (Path(path).read_bytes(), is_installed(path, sha256)) == (b"old", False)
    install(path, sha256, base64.b64encode(b"new").decode())
    assert is_installed(path, sha256)
    assert os.listdir(tmp_path) == ["program"]


def test_a_compilers_warning_stops_the_tests_and_no_operator(copy, tmp_path):
    for source in (copy / "validation/probe").iterdir():
        source.unlink()
    (copy / "validation/probe/main.c").write_text('#warning "new"\nint main(void) { return 0; }\n')
    with pytest.raises(build.BuildError, match="new"):
        build.compile_probe(tmp_path / "probe")
    assert build._build_probe(tmp_path, copy / "build", force=True).startswith(b"\x7fELF")


def test_what_an_editor_leaves_behind_is_no_source(copy):
    before = sources.fingerprint_of("pmem-validate")
    for name in ("bats/.run.sh.swp", "bats/run.sh~", "bats/.DS_Store"):
        (copy / "validation" / name).write_text("left")
    assert sources.fingerprint_of("pmem-validate") == before
    (copy / "validation/bats/run.sh").write_text("changed")
    assert sources.fingerprint_of("pmem-validate") != before


def test_two_controllers_do_not_install_the_same_sources_in_turn(copy, tmp_path, monkeypatch):
    path = str(tmp_path / "installed")
    first = pmem_program.describe("pmem-validate", with_content=True)
    install(path, first["sources_sha256"], first["content"])

    (copy / "build/pmem-validate").unlink()
    monkeypatch.setattr(build, "_build_probe", lambda *_: b"of another compiler")
    monkeypatch.setattr(build, "_bytecode", lambda *_: b"of another Python")
    second = pmem_program.describe("pmem-validate", with_content=False)
    assert second["sha256"] != first["sha256"]
    assert is_installed(path, second["sources_sha256"])

    (copy / "validation/bats/run.sh").write_text("of another release")
    assert not is_installed(path, sources.fingerprint_of("pmem-validate"))


@pytest.mark.parametrize(
    "damage",
    [lambda whole: whole[:-30], lambda whole: whole[:200], lambda whole: whole[:9000] + bytes(4096) + whole[13096:]],
    ids=["end lost", "only the start", "a page zeroed"],
)
def test_a_damaged_program_is_installed_again_although_it_names_the_right_sources(program, tmp_path, damage):
    path, fingerprint = tmp_path / "installed", sources.fingerprint_of("pmem-validate")
    shutil.copy(program, path)
    assert is_installed(str(path), fingerprint)
    path.write_bytes(damage(program.read_bytes()))
    assert not is_installed(str(path), fingerprint)
