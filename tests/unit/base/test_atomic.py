"""The atomic write, on real files. A link counts as another user's when the writer claims to be somebody else."""

import os
import threading

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base import atomic, files

STRANGER = 4242


@pytest.fixture
def strangers_link(monkeypatch):
    def link(path, target):
        path.symlink_to(target)
        if os.getuid() == 0:
            os.lchown(path, STRANGER, STRANGER)
        else:
            monkeypatch.setattr(os, "geteuid", lambda: STRANGER)

    return link


def test_a_file_is_replaced_whole_through_its_link_with_its_mode_and_bytes(tmp_path):
    real, link = tmp_path / "real", tmp_path / "fstab"
    real.write_bytes(b"caf\xe9\r\n")
    real.chmod(0o640)
    link.symlink_to(real)
    with real.open("rb") as reader_of_old:
        atomic.replace_text(str(link), files.read_text(str(link)) + "new\n")
        assert reader_of_old.read() == b"caf\xe9\r\n"
    assert (real.read_bytes(), real.stat().st_mode & 0o777, link.is_symlink()) == (b"caf\xe9\r\nnew\n", 0o640, True)


@pytest.mark.parametrize("name", [".out.json.daxready", "out.json"])
def test_another_users_link_does_not_lead_the_write_to_its_target(tmp_path, strangers_link, name):
    secret = tmp_path / "shadow"
    secret.write_text("secret")
    secret.chmod(0o600)
    strangers_link(tmp_path / name, secret)
    atomic.replace_text(str(tmp_path / "out.json"), "new")
    assert (secret.read_text(), secret.stat().st_mode & 0o777, secret.stat().st_uid) == ("secret", 0o600, os.getuid())
    assert ((tmp_path / "out.json").read_text(), (tmp_path / "out.json").is_symlink()) == ("new", False)


def test_another_users_link_to_a_directory_is_refused(tmp_path, strangers_link):
    (tmp_path / "etc").mkdir()
    strangers_link(tmp_path / "reports", tmp_path / "etc")
    with pytest.raises(PermissionError, match="reports is another user's symbolic link"):
        atomic.replace_text(str(tmp_path / "reports" / "passwd"), "new")
    assert not os.listdir(tmp_path / "etc")


def test_the_set_user_id_bit_is_not_carried_over(tmp_path):
    (tmp_path / "out").touch()
    (tmp_path / "out").chmod(0o4755)
    atomic.replace_text(str(tmp_path / "out"), "new")
    assert (tmp_path / "out").stat().st_mode & 0o7777 == 0o755


def test_what_is_no_regular_file_is_left_alone_and_nothing_is_left_behind(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    for name, words in (("pipe", "not a regular file"), ("loop", "symbolic links"), ("..", "not a regular file")):
        with pytest.raises(OSError, match=words):
            atomic.replace_text(str(tmp_path / name), "new")
    assert sorted(os.listdir(tmp_path)) == ["loop", "pipe"]


def test_writers_side_by_side_each_leave_a_whole_file(tmp_path):
    path, seen, errors = tmp_path / "new" / "out", set(), []

    def write(letter):
        try:
            for _ in range(50):
                atomic.replace_text(str(path), letter * 50_000, durable=False)
                seen.add(path.read_text())
        except OSError as error:
            errors.append(error)

    writers = [threading.Thread(target=write, args=letter) for letter in "abc"]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert not errors and seen <= {letter * 50_000 for letter in "abc"}
    assert os.listdir(path.parent) == ["out"]
