"""The code in this checkout, bound to a simulated node.

Each file SUBJECT_binding.py in this folder has a class SubjectBinding, which is made with the release, and is then its
attribute SUBJECT. What its `stand_ins()` and `boundary()` return is added to the release's. None takes an entry away.
"""

import errno
import os
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from support import boot, formats
from support.binding import Binding, cached
from support.formats import Superblock
from support.simulated_memory import CommandFailed
from support.simulated_node import SimulatedNode

PACKAGE = "ansible_collections.daxready.pmem.plugins.module_utils"
SUBJECTS = sorted(path.name.partition("_")[0] for path in Path(__file__).parent.glob("*_binding.py"))
BOOT_ID = "/proc/sys/kernel/random/boot_id"


class CurrentRelease(Binding):
    def __init__(self):
        super().__init__(PACKAGE, model="model.node", errors="base.errors", commands="base.commands")
        self.provisioning, self.questions = (
            self.module("operations.provision.provisioning"),
            self.module("model.questions"),
        )
        self.stage, self.performer = self.module("apply.stage"), self.module("apply.performer")
        self.pause_after = None  # seconds, as the controller gives them
        self.holds_lock = False
        self.after_step = lambda step: None
        for subject in SUBJECTS:
            binding = getattr(import_module(f"support.{subject}_binding"), f"{subject.title()}Binding")
            setattr(self, subject, binding(self))

    def install(self, monkeypatch):
        monkeypatch.setattr(SimulatedNode, "run_boot_program", lambda node, words: self.ram.run_program(node, words))
        return super().install(monkeypatch)

    # The modules.

    def follow(self, entry, parameters, after_step=lambda step: None):
        """Calls a module's entry as the controller does: again, for as long as it answers with its progress."""
        with patch.object(self, "after_step", after_step):
            returned = entry({"pause_after": self.pause_after, "resumes": False, **parameters})
            while returned.get("progress") and not returned.get("failed"):
                returned = entry({"pause_after": self.pause_after, **parameters, "resumes": True})
        return returned

    def call_plan(self, parameters, check_mode=False):
        plan_node = self.module("operations.provision.planning").plan_node
        return self.follow(lambda given: plan_node(given, check_mode), parameters)

    def call_apply(self, parameters, after_step):
        return self.follow(self.module("operations.provision.applying").apply_stage, parameters, after_step)

    def plan(self, layout):
        """The picture and the plan that pmem_plan makes. What goes wrong is raised."""
        return self._behind_result(layout, self.call_plan)

    def apply(self, stage, layout, after_step):
        """Likewise, as pmem_apply leaves them."""
        return self._behind_result(layout, lambda given: self.call_apply({**given, "stage": stage}, after_step))

    def _behind_result(self, layout, call):
        summarise, under_lock = self.provisioning.summarise, self.provisioning.under_lock
        plans, errors = [], []

        def noting_plan(node, layout, plan):
            plans.append((node, plan))
            return summarise(node, layout, plan)

        def noting_errors(parameters, work):
            def noted(layout):
                try:
                    return work(layout)
                except (self.NodeError, OSError) as error:
                    errors.append(error)
                    raise

            return under_lock(parameters, noted)

        given_layout = patch.object(self.module("operations.entry"), "parse", lambda variables: layout)
        with given_layout, patch.multiple(self.provisioning, summarise=noting_plan, under_lock=noting_errors):
            returned = call({"teardown": layout.teardown, "controller_boot_id": None})
        if errors:
            raise errors[0]
        if not plans:
            raise self.NodeError(returned["msg"])
        return plans[-1]

    # The machine.

    def stand_ins(self):
        stand_ins = super().stand_ins()
        stand_ins["adapters.host"]["read_mount_points"] = lambda paths: {p: self.read_mount_point(p) for p in paths}
        stand_ins["adapters.host"]["available_memory"] = lambda: self.host.memory_available
        stand_ins["adapters.mounts"]["set_owner"] = self.set_owner
        stand_ins["adapters.blocks"]["first_data"] = self.first_data
        own = {
            **stand_ins,
            "adapters.ndctl": {"new_uuid": lambda: self.node.new_uuid()},
            "adapters.kernel_log": {"following": lambda: nullcontext(str)},
            "adapters.mkfs_footprint": {"read": self.mkfs_footprint},
            "adapters.mount_trial": {"try_options": self.try_options},
            "adapters.writability": {"file_problem": self.write_problem, "directory_problem": self.write_problem},
            "adapters.boot_needs": {"read": self.boot_needs},
            "adapters.write_counter": {
                "is_counting": self.is_counting,
                "set_counting": self.set_counting,
                "mark": self.mark,
            },
            "apply.full_read": {"PIECE": 1 << 50},
            "adapters.state": {"os": self.os()},
            "base.lock": {"node_lock": self.node_lock},
            "base.stored": {"parse_json": cached(self.module("base.stored").parse_json)},
            "operations.entry": {"os": self.os()},
        }
        return self._with_subjects(own, "stand_ins")

    def boundary(self):
        replace_file = self.system_call("replace_file")
        own = {
            **super().boundary(),
            "adapters.reader": {"read_topology": self.read_topology},
            "base.atomic": {
                "replace_file": lambda path, content, *how: replace_file(path, os.fsdecode(content), *how),
                "remove_file": lambda path: replace_file(path, None),
            },
            "base.files": {
                "read_text": self.read_text,
                "read_attribute": self.read_attribute,
                "list_directory": self.list_directory,
            },
            "base.job": {
                "Job.start": self.start_job,
                "Job.is_running.fget": lambda job: job.pid_file in self.node.running_jobs,
                "Job.has_ended_within": lambda job, seconds: not job.is_running,
            },
            "base.threads": {"map_in_threads": lambda work, items, *_limits, **_options: [*map(work, items)]},
            "operations.performing": {"Work.note_done": self.note_done},
        }
        return self._with_subjects(own, "boundary")

    def _with_subjects(self, stand_ins, method):
        for subject in SUBJECTS:
            for module, more in getattr(getattr(self, subject), method, dict)().items():
                stand_ins[module] = {**stand_ins.get(module, {}), **(more or {})} if more is not None else {}
        return {
            module: {name: stand_in for name, stand_in in by_name.items() if stand_in is not None}
            for module, by_name in stand_ins.items()
        }

    def note_done(self, work, action):
        work.done.append(action.describe())
        self.after_step(action.describe())

    @contextmanager
    def node_lock(self, seconds):
        if self.node.running_jobs or self.holds_lock:
            raise self.NodeError("Another daxready run has held the lock for too long.")
        with patch.object(self, "holds_lock", True):
            yield

    def start_job(self, job, work):
        """The job runs to its end at once, so a kill strikes the job itself."""
        work()
        return 1

    def read_attribute(self, path):
        return f"boot {self.node.boots}" if path == BOOT_ID else self.node.files.get(path, "").strip() or None

    def list_directory(self, path):
        inside = [name[len(path) + 1 :] for name in self.node.files if name.startswith(f"{path}/")]
        return sorted({name.partition("/")[0] for name in inside})

    def namespace(self, label):
        namespace = super().namespace(label)
        return namespace._replace(lacks_driver=namespace.mode == "devdax" and not label.driver)

    def complete_namespace(self, namespace, region_address):
        completed = super().complete_namespace(namespace, region_address)
        return completed._replace(lacks_driver=self.namespace(self.node.locate(namespace.dev)[1]).lacks_driver)

    def with_users(self, namespace):
        namespace = super().with_users(namespace)
        volumes = tuple(volume._replace(users=namespace.users) for volume in namespace.volumes)
        return namespace._replace(volumes=volumes)

    def read_mount_point(self, path):
        return self.model.MountPoint(*self.mount_point_fields(path))

    def set_owner(self, path, *wanted):
        self.system_call("set_owner")(path, *(-1 if number is None else number for number in wanted))

    def _open(self, device):
        self.system_call("look")("read")
        label = self.label_with(device)
        if not label:
            raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), device)
        return label

    def first_data(self, device, start, end, ignored=()):
        for run in self.node.contents(self._open(device)):
            offset = max(run.start, start)
            for ignored_start, ignored_end in ignored:
                if ignored_start <= offset < ignored_end:
                    offset = ignored_end
            if offset < min(run.end, end):
                return offset
        return None

    def mkfs_footprint(self, filesystem, device, size, uuid):
        superblock = Superblock(filesystem, uuid)
        head = [run.content for run in self.node.contents(self._open(device)) if run.start < formats.PIECE]
        pieces = formats.mkfs_pieces(superblock, size)
        return [(start, start + formats.PIECE) for start in pieces if start or head == [superblock]]

    def try_options(self, trial):
        try:
            self.node.look("trial mount")
        except CommandFailed as error:
            return self.questions.TrialResult("untried", str(error))
        rejected = boot.rejected_options(trial.filesystem, trial.options)
        if rejected:
            return self.questions.TrialResult("rejected", f"{trial.filesystem}: Unknown parameter '{rejected[0]}'")
        return self.questions.TrialResult("accepted")

    def write_problem(self, path):
        return os.strerror(errno.ENOSPC) if self.node.root_is_full else None

    def boot_needs(self, picture):
        """The real adapter asks LVM and systemd, and has tests of its own."""
        node, needs = self.node, []
        lines = boot.parse_fstab(node.fstab)
        for line, seen in zip(lines, picture.fstab):
            what = f"Line {seen.number} of /etc/fstab sets up {line.path} from {line.source}"
            if seen.owned_for or "noauto" in line.options:
                continue
            sources, paths = [line.source, *line.values_of("logdev")], ()
            if line.is_of_a_file:
                above = [other for other in (*lines, *node.mounts) if line.source.startswith(f"{other.path}/")]
                sources, paths = [other.source for other in above], (line.source,) if above else ()
            labels = filter(None, map(node.label_behind, sources))
            devices = sorted({label.device if label.enabled else label.dev for label in labels})
            if devices or paths:
                needs.append(self.model.BootNeed(what, tuple(devices), paths))
        return tuple(needs)

    def is_counting(self, device):
        label = self.label_with(device)
        return bool(label and label.is_counting)

    def set_counting(self, device, counting):
        self.node.require_alive()
        label = self.label_with(device)
        if label and self.node.can_count_writes and self.node.info(label).mode != "devdax":
            label.is_counting = counting

    def mark(self, device):
        label = self.label_with(device)
        return f"{label.dev}:{label.incarnation}:{label.writes}" if self.is_counting(device) else None
