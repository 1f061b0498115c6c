"""Release 1.0.0, bound to a simulated node."""

from contextlib import nullcontext

from support.binding import Binding

COMMIT, PACKAGE = "b27fd98", "daxready_1_0_0"


class FirstRelease(Binding):
    def __init__(self):
        super().__init__(PACKAGE, model="model", errors="adapters.commands", commands="adapters.commands")
        self.provisioning, self.stage = self.module("provisioning"), self.module("apply.stage")
        self.performer = self.module("apply.performer")

    def stand_ins(self):
        stand_ins = super().stand_ins()
        stand_ins["adapters.host"]["read_place"] = lambda path: self.model.Place(*self.mount_point_fields(path))
        stand_ins["adapters.state"] = {"node_lock": lambda seconds: nullcontext()}
        stand_ins["reader"] = {"map_side_by_side": lambda work, items: [work(item) for item in items]}
        stand_ins["apply.performer"] = {"os": self.os()}
        stand_ins["provisioning"] = {"os": self.os(), "read_attribute": lambda path: "boot"}
        return stand_ins

    def boundary(self):
        files = {"read_text": self.read_text, "replace_text": self.system_call("replace_file"), "sync_path": id}
        return {**super().boundary(), "adapters.files": files, "reader": {"read_topology": self.read_topology}}

    def call_plan(self, parameters):
        def plan(layout):
            node = self.provisioning.read(layout)
            return self.provisioning.summarise(node, layout, self.stage.make_plan(node, layout))

        return self.provisioning.under_lock(parameters, plan)

    def call_apply(self, parameters, after_step):
        def perform(node, steps):
            self.performer.Performer(node, lambda action: after_step(action.describe()), [].append).perform_all(steps)

        def apply(layout):
            node, plan = self.stage.run_stage(
                parameters["stage"], layout, lambda: self.provisioning.read(layout), perform
            )
            return self.provisioning.summarise(node, layout, plan)

        return self.provisioning.under_lock(parameters, apply)
