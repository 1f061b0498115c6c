"""Run in a guest: mounts a FUSE filesystem with one file, and stops answering once /run/dead exists.

It goes on taking requests, so that whoever has asked can't even be killed. Ending this program releases them.
"""

import ctypes
import errno
import os
import stat
import struct
import sys

LOOKUP, FORGET, GETATTR, OPEN, READ, INIT, BATCH_FORGET = 1, 2, 3, 14, 15, 26, 42
ROOT, FILE = 1, 2


def attributes(node):
    mode = (stat.S_IFDIR if node == ROOT else stat.S_IFREG) | 0o755
    return struct.pack("=6Q10I", node, 1 << 20, 0, 0, 0, 0, 0, 0, 0, mode, 1, 0, 0, 0, 0, 0)


def answer(operation, node, request):
    """Nothing may be cached, so every later look has to ask again."""
    if operation == INIT:
        return struct.pack("=2I56x", 7, 31)
    if operation == LOOKUP:
        return struct.pack("=Q32x", FILE) + attributes(FILE)
    if operation == GETATTR:
        return bytes(16) + attributes(node)
    if operation == OPEN:
        return bytes(16)
    if operation == READ:
        return bytes(struct.unpack_from("=I", request, 56)[0])
    return None


device = os.open("/dev/fuse", os.O_RDWR)
options = f"fd={device},rootmode=40000,user_id=0,group_id=0,allow_other"
if ctypes.CDLL(None).mount(b"dead", sys.argv[1].encode(), b"fuse", 0, options.encode()):
    sys.exit("the mount failed")
while True:
    request = os.read(device, 1 << 20)
    operation, unique, node = struct.unpack_from("=4xIQQ", request)
    if operation not in (FORGET, BATCH_FORGET) and not os.path.exists("/run/dead"):
        body = answer(operation, node, request)
        error = -errno.ENOSYS if body is None else 0
        os.write(device, struct.pack("=IiQ", 16 + len(body or b""), error, unique) + (body or b""))
