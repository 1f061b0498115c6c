"""Installation, against shell scripts that play fio and dnf. The lab does it with the real apt."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters import fio_engines
from ansible_collections.daxready.pmem.plugins.module_utils.base import commands

FIO = """#!/bin/sh
case $1 in
--version) echo fio-3.35 ;;
--enghelp) echo psync ;;
*) [ -e "$PATH/fio-engine-${1#*=}" ] && echo "IO engine ${1#*=} has no options"; exit 1 ;;
esac
"""
DNF = """#!/bin/sh
shift 2
for package; do
  [ ! -e "$PATH/$package.absent" ] || { echo "No match for $package" >&2; exit 1; }
  /bin/cp "$PATH/packaged" "$PATH/$package"
done
"""


@pytest.fixture
def rhel(tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "search_path", lambda: str(tmp_path))
    for name, text in (("packaged", FIO), ("dnf", DNF)):
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    return tmp_path


def test_engines_that_are_packaged_apart_are_installed_once(rhel):
    assert fio_engines.read().engines == ()
    assert fio_engines.install_missing() == (True, [])
    assert fio_engines.read() == ("fio-3.35", fio_engines.ENGINES)
    assert fio_engines.install_missing() == (False, [])


def test_an_engine_that_cannot_be_had_is_reported(rhel):
    (rhel / "fio-engine-libpmem.absent").touch()
    changed, (note,) = fio_engines.install_missing()
    assert changed
    assert "No match for fio-engine-libpmem" in note
    assert fio_engines.read().engines == ("psync",)
