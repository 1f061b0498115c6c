"""A missing compiler, or a Python that is too old, stops a run before it changes a node."""

import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[3]
OLD_PYTHON = """#!/bin/sh
[ "$1" != -c ] || exec echo "version 3.6"
echo "SyntaxError: future feature annotations is not defined" >&2
exit 1
"""


@pytest.fixture
def unbuilt(tmp_path, monkeypatch):
    """The playbooks of a collection from git, on a controller without a compiler."""
    root = tmp_path / "collection"
    for part in ("meta", "playbooks", "plugins", "roles", "templates", "validation", "collections"):
        shutil.copytree(ROOT / part, root / part, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setenv("CC", "no-such-cc")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return root / "playbooks"


def test_without_a_compiler_site_touches_no_node(controller, unbuilt):
    run = controller.run("new1 new2", unbuilt / "site.yml", "-e", "pmem_hosts=db")
    assert (run.failed, run.calls) == ({"new1", "new2"}, [])
    assert "no-such-cc" in run.said and "Install gcc" in run.said


def test_provisioning_needs_no_compiler(controller, unbuilt):
    run = controller.run("new", unbuilt / "provision.yml", "-e", "pmem_hosts=db")
    assert run.returncode == 0
    assert "new pmem_apply filesystems data" in run.calls


def test_an_old_python_is_named_with_the_way_forward(controller, tmp_path):
    python = tmp_path / "python3"
    python.write_text(OLD_PYTHON)
    python.chmod(0o755)
    run = controller.playbook("a", "site", "-e", f"ansible_connection=local ansible_python_interpreter={python}")
    assert controller.verdicts == {"a": "refused"}
    assert "is Python 3.6" in run.said and "ansible_python_interpreter" in run.said
