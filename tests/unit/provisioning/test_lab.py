"""The lab's promises that need no guest."""

import os
from pathlib import Path

import pytest

from lab import image, kvm, qemu
from lab.node import Node


def test_a_guest_is_reached_on_loopback_and_reaches_nothing():
    command = qemu.command_line(qemu.Hardware("n", "/image", 2222), Path("/node"), kvm=False)
    assert "user,id=net,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:2222-:22" in command
    assert command.count("-netdev") == 1


def test_the_image_is_keyed_by_its_recipe(tmp_path):
    keys = set()
    for text in ("one", "two", "one"):
        (tmp_path / "build.sh").write_text(text)
        keys.add(image.recipe_key(tmp_path))
    assert len(keys) == 2


def test_a_process_that_reuses_a_nodes_number_is_not_the_labs(tmp_path, monkeypatch):
    monkeypatch.setenv("DAXREADY_LAB_DIR", str(tmp_path))
    (tmp_path / "n1").mkdir()
    (tmp_path / "n1/pid").write_text(str(os.getpid()))
    assert Node("n1").pid is None


def test_a_name_cannot_lead_out_of_the_lab():
    with pytest.raises(image.LabError, match="no node name"):
        Node("../n1")


@pytest.mark.parametrize("boots", [True, False])
def test_kvm_is_used_only_if_a_guest_boots_with_it_and_is_tried_once(tmp_path, monkeypatch, boots):
    monkeypatch.setenv("DAXREADY_CACHE", str(tmp_path))
    monkeypatch.delenv("DAXREADY_KVM", raising=False)
    monkeypatch.setattr(kvm.os, "access", lambda *_: True)
    answers = [boots]
    monkeypatch.setattr(kvm, "_boots", lambda kernel: answers.pop())
    assert [kvm.kvm_works(Path("kernel")), kvm.kvm_works(Path("kernel"))] == [boots, boots]
