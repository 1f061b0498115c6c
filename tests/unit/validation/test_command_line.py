"""The validator's command line."""

import glob
import json
import os
import subprocess

import pytest
import yaml
from ansible_collections.daxready.pmem.validation import build
from ansible_collections.daxready.pmem.validation.pmem_validate import VERSION, cli, options

without_pmem = pytest.mark.skipif(bool(glob.glob("/sys/bus/nd/devices/*")), reason="this machine has persistent memory")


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


def test_the_version_is_the_collections():
    assert yaml.safe_load((build.ROOT / "galaxy.yml").read_text())["version"] == VERSION
