"""Release 1.1.0, bound to a simulated node."""

from contextlib import nullcontext
from types import SimpleNamespace

from support.adapters import Adapters
from support.simulated_node import BOOT_PROGRAM
from support.simulated_ram import BLOCK

COMMIT, PACKAGE = "86c3c5a", "daxready_1_1_0"
_LIMITS = {"pause_after": None, "resumes": False}


class SecondRelease(Adapters):
    def __init__(self):
        super().__init__(PACKAGE)
        self.ram, self.system_ram = self.module("model.ram"), self.module("adapters.system_ram")
        self.performer = self.module("apply.performer").Performer
        self.after_step = None

    def call_plan(self, parameters):
        return self.module("commands.planning").plan_node({**parameters, **_LIMITS}, False)

    def call_apply(self, parameters, after_step):
        self.after_step = after_step
        return self.module("commands.applying").apply_stage({**parameters, **_LIMITS})

    def call_repair(self, parameters, after_step):
        return self.module("commands.repair").run_step(parameters, False)

    def run_boot_program(self, arguments):
        return self.module("commands.boot").main(arguments)

    def stand_ins(self):
        replace_file, shared = self.system_call("replace_file"), super().stand_ins()
        return {
            **shared,
            "adapters.sysfs": {**shared["adapters.sysfs"], "device_names": self.device_names},
            "adapters.blocks": {**shared["adapters.blocks"], "first_data": self.first_data},
            "apply.full_read": {"PIECE": 1 << 50},
            "adapters.state": {"os": self.os(), "node_lock": lambda seconds: nullcontext()},
            "adapters.memory_blocks": {"read": self.memory, "read_device": self.device, "block_size": lambda: BLOCK},
            "adapters.system_ram": {
                "os": self.os(),
                "read_attribute": lambda path: (
                    self.node.policy if path == self.system_ram.POLICY else self.read_attribute(path)
                ),
                "_write": lambda path, value: self.system_call("set_policy")(value),
                "run_at_any_end": lambda command: nullcontext(),
            },
            "adapters.dax_contents": {
                "written_samples": lambda device, size: self.written_samples(self.label_with(device), size),
                "first_data": lambda device, size, start, end: self.first_data(device, start, end),
            },
            "adapters.dax_lookup": {
                "device_with": self.device_with,
                "is_ready": lambda uuid: True,
                "has_media_errors": lambda uuid: False,
            },
            "adapters.boot.jobs": {"os": self.os()},
            "adapters.boot.program": {
                "is_current": lambda: self.node.files.get(BOOT_PROGRAM) == PACKAGE,
                "install": lambda: replace_file(BOOT_PROGRAM, PACKAGE),
                "remove": lambda: replace_file(BOOT_PROGRAM, None),
            },
            "apply.examining": {"os": self.os()},
            "commands.applying": {"Performer": self.reporting_performer},
            "commands.boot": {"sys": SimpleNamespace(stderr=SimpleNamespace(writelines=list))},
            "commands.provisioning": {"os": self.os()},
        }

    def reporting_performer(self, node, report, *others):
        return self.performer(node, lambda action: (report(action), self.after_step(action.describe())), *others)

    def first_data(self, device, start, end, ignored=()):
        for run in self.node.contents(self._open(device)):
            offset = max(run.start, start)
            for ignored_start, ignored_end in ignored:
                if ignored_start <= offset < ignored_end:
                    offset = ignored_end
            if offset < min(run.end, end):
                return offset
        return None

    def memory(self):
        node = self.node
        return self.ram.Memory(
            block_size=BLOCK,
            devices=tuple(self.device(label.dev) for label in node.dax_labels()),
            movable=node.online_in("Movable"),
            unmovable=node.dram + node.online_in("Normal"),
            demotion=node.demotion,
        )

    def device(self, dev):
        bank, label = self.node.locate(dev)
        start, usable = self.node.data_area(label)
        blocks = tuple(map(self.ram.MemoryBlock, self.node.blocks_of(label), label.zones))
        return self.ram.DaxDevice(dev, usable, bank.picture.address + start, label.driver, 2, blocks)

    def device_with(self, uuid):
        return next((label.dev for label in self.node.dax_labels() if self.node.info(label).uuid == uuid), None)
