"""Lets the real gate look again at a pictured node, whose devices aren't on this machine."""

from ansible_collections.daxready.pmem.plugins.module_utils.apply import gate


def show_to_gate(monkeypatch, now=lambda namespace: namespace):
    """`now` says what has become of a namespace since the picture was taken."""
    monkeypatch.setattr(gate, "Usage", lambda mounts: None)
    monkeypatch.setattr(gate, "_as_it_is_now", lambda namespace, usage: now(namespace))
