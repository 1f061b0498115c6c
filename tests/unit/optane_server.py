"""An Optane server in memory: the lab's stand-in behind the real adapter, planner and apply code."""

from ansible_collections.daxready.pmem.plugins.module_utils.adapters import reader, state
from ansible_collections.daxready.pmem.plugins.module_utils.base.commands import Completed
from ansible_collections.daxready.pmem.plugins.module_utils.layout.declared import Layout, PerSocket
from ansible_collections.daxready.pmem.plugins.module_utils.model.node import Host, Module, Node, Region
from ansible_collections.daxready.pmem.plugins.module_utils.planner.draft import Draft
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane import backend, goal_record, ipmctl
from ansible_collections.daxready.pmem.plugins.module_utils.regions.optane.performing import HANDLERS

from lab.ipmctl_standin import commands, machine

GIB = 1 << 30
MODULE_CAPACITY = 126 * GIB + 432 * (1 << 20)


def plan_goals(node, declared):
    return backend.plan(node, declared, Draft(node, declared).permits)


def perform(action, node):
    HANDLERS[type(action)](action, node)


def layout(mode=None, memory=None, reserved=None, **others):
    settings = (PerSocket(by_socket=v) if isinstance(v, dict) else PerSocket(v) for v in (mode, memory, reserved))
    names = ("region_mode", "memory_percent", "reserved_percent")
    return Layout(**dict(zip(names, settings)), **{"allow_reboot": "yes", **others})


class Server:
    def __init__(self, monkeypatch, directory, per_socket=6, capacity=MODULE_CAPACITY):
        handles = [(socket, socket << 12 | slot << 4 | 1) for socket in (0, 1) for slot in range(per_socket)]
        self.machine = machine.Machine(
            [machine.Module(h, socket, f"8089-a2-{h:08x}", capacity, 1 << 63 | h) for socket, h in handles]
        )
        self.boots = 0
        self.calls = []
        self.answers = {}  # a word of the command -> what to make of the stand-in's Completed
        self.edit_region = lambda region: region  # None hides it from ndctl
        self.goal_record = directory / "goal.json"
        monkeypatch.setattr(ipmctl, "attempt", self._attempt)
        monkeypatch.setattr(ipmctl, "read_attribute", lambda _path: self.boot_id)
        monkeypatch.setattr(ipmctl.os, "geteuid", lambda: 0)
        monkeypatch.setattr(goal_record, "GOAL_RECORD", str(self.goal_record))
        monkeypatch.setattr(state, "RECORD", str(directory / "layout.json"))
        monkeypatch.setattr(reader, "read_topology", self._topology)
        monkeypatch.setattr("os.fsync", lambda _descriptor: None)

    @property
    def boot_id(self):
        return f"boot {self.boots}"

    def _attempt(self, command, _seconds):
        self.calls.append(tuple(command))
        completed = Completed(*commands.execute(list(command[1:]), self.machine, commands.Labels()), "")
        for word, answer in self.answers.items():
            completed = answer(completed) if word in command else completed
        return completed

    def _topology(self):
        modules = tuple(Module(f"nmem{m.handle}", m.uid, m.handle, is_optane=True) for m in self.machine.modules)
        regions = []
        # Numbered against the sockets' order, as the kernel may.
        for number, members in enumerate(reversed(self.machine.regions())):
            size = sum(member.current["appdirect"] for member in members)
            devs = tuple(f"nmem{member.handle}" for member in members)
            regions.append(Region(f"region{number}", size, size, iset_id=members[0].iset_id, modules=devs))
        return modules, tuple(filter(None, map(self.edit_region, regions)))

    def reword(self, word, old, new, count=-1):
        self.answers[word] = lambda completed: completed._replace(stdout=completed.stdout.replace(old, new, count))

    def by_hand(self, *properties):
        assert commands.execute(["create", "-f", "-goal", *properties], self.machine, commands.Labels())[0] == 0

    def configured(self, *properties):
        self.by_hand(*properties)
        self.reboot()
        return self

    def reboot(self):
        self.boots += 1
        self.machine.boot()

    def node(self):
        optane, (modules, regions) = ipmctl.read(), self._topology()
        host = Host(boot_id=self.boot_id, tools=frozenset({"ndctl", "ipmctl"}))
        return Node(host, modules, ipmctl.with_sockets(regions, optane), {"optane": optane})

    def plan(self, declared):
        return plan_goals(self.node(), declared)

    def unused_consent(self, declared):
        draft = Draft(self.node(), declared)
        backend.plan(draft.node, declared, draft.permits)
        return draft.permits.unused_consent

    def stage(self, declared):
        node = self.node()
        plan = plan_goals(node, declared)
        for action in plan.actions:
            perform(action, node)
        if not plan.refusals:
            after = self.plan(declared)
            assert (after.actions, after.refusals, after.needs_reboot) == ((), (), plan.needs_reboot)
        return plan

    def run(self, declared):
        """What the role does."""
        plan = self.stage(declared)
        if plan.needs_reboot and not plan.refusals:
            self.reboot()
            plan = self.stage(declared)
            assert not plan.needs_reboot
        return plan
