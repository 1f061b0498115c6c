"""What the probe and the kernel do for a scratch write, on the simulated node."""

import hashlib
from typing import NamedTuple

from support.formats import KIB

HEAD = 64 * KIB  # of a devdax: where the acceptance test puts its pattern


class Scratch(NamedTuple):
    """What a check or a benchmark has written."""

    content: bytes


class NamelessFile:
    def __init__(self, release, label):
        self.release, self.label, self.id = release, label, str(release.node.new_serial())

    def store(self, name, content):
        self.release.system_call("tick")("scratch")
        self.label.files[name] = (self.id, content)
        self.release.system_call("tick")("scratch")


class ScratchMedia:
    """The media keep runs and not bytes. So a device reads as bytes that stand for its runs, and bring them back."""

    def __init__(self, release):
        self.release, self.node = release, release.node
        self.tick = release.system_call("tick")

    def attempt(self, work, title):
        try:
            return work()
        except OSError as error:
            return self.release.module("validation.pmem_validate.probe").explain("write", error.errno, title).result
        except self.release.NodeError as error:
            return self.release.module("validation.pmem_validate.jobs").as_result(error)

    def _device(self, namespace):
        label = self.release.label_with(namespace.device)
        if not label or label.driver != "device_dax":
            raise self.release.NodeError(f"{namespace.device} can't be opened")
        return label

    def read_device(self, namespace, length):
        assert length == HEAD
        runs = [
            run._replace(end=min(run.end, HEAD))
            for run in self.node.contents(self._device(namespace))
            if run.start < HEAD
        ]
        if len(runs) == 1 and isinstance(runs[0].content, Scratch) and runs[0].end - runs[0].start == HEAD:
            return runs[0].content.content
        content = hashlib.shake_128(repr(runs).encode()).digest(HEAD) if runs else bytes(HEAD)
        self.node.runs_read_as[content] = runs
        return content

    def write_device(self, namespace, content):
        label = self._device(namespace)
        self.tick("scratch")
        original = self.node.runs_read_as.get(content)
        self.node.watcher.scratching(label, original is not None)
        self.node.write(label, 0, HEAD, Scratch(content) if original is None else None)
        for run in original or ():
            self.node.write(label, run.start, run.end - run.start, run.content)
        self.tick("scratch")

    def _files(self, mount):
        return self.node.locate(mount.source)[1].files

    def new_file(self, mount, length, cleanup):
        return NamelessFile(self.release, self.node.locate(mount.source)[1])

    def read_file(self, mount, name, file_id, length):
        stored_id, content = self._files(mount).get(name, (None, None))
        return content if stored_id == file_id else None

    def remove_file(self, mount, name, file_id):
        self.tick("scratch")
        return self.read_file(mount, name, file_id, 0) is not None and bool(self._files(mount).pop(name))
