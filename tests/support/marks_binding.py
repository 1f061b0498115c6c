"""Puts a simulated node behind the adapters that mark a name on the media."""

from typing import NamedTuple

from support import formats
from support.simulated_memory import CommandFailed

_LABEL_AT, _LABEL_BYTES = 108, 12  # in XFS's superblock


class FilesystemLabel(NamedTuple):
    text: str


class MarksBinding:
    def __init__(self, release):
        self.release = release

    def stand_ins(self):
        return {
            "adapters.blocks": {"read_volumes": self.read_volumes},
            "adapters.filesystem_label": {"write": self._as_command(self.write_label)},
            "adapters.info_block": {"replace_uuid": self._as_command(self.replace_uuid)},
        }

    def _as_command(self, work):
        def call(*arguments):
            try:
                work(self.release.node, *arguments)
            except CommandFailed as error:
                raise self.release.NodeError(str(error)) from error

        return call

    def read_volumes(self, device):
        (volume,) = self.release.read_volumes(device)
        found = volume.signature and self.release.node.byte_at(self.release.label_with(device), _LABEL_AT)
        if isinstance(found, FilesystemLabel):
            return (volume._replace(signature=volume.signature._replace(label=found.text)),)
        return (volume,)

    @staticmethod
    def write_label(node, device, filesystem, text):
        node.tick("label")
        label = node.locate(device)[1]
        if filesystem == "xfs" and not any("ro" not in mount.options for mount in node.mounts_of(label)):
            node.fail(f"xfs_io: {device} is not mounted for writing")
        assert len(text) <= _LABEL_BYTES
        node.write(label, _LABEL_AT, _LABEL_BYTES, FilesystemLabel(text))
        node.tick("label")

    @staticmethod
    def replace_uuid(node, namespace, uuid):
        bank, label = node.locate(namespace.dev)
        info = node.stored_info(label)
        node.disable_namespace(label.dev)
        bank.media.write(label.start + formats.INFO_BLOCK_AT, 4096, info._replace(uuid=uuid))
        node.enable_namespace(label.dev)
