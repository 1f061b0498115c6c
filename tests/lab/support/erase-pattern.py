"""erase-pattern.py MEDIA HEX: zeroes the 4 KiB that start with these bytes, in the media of a node that is off."""

import mmap
import os
import sys

with open(sys.argv[1], "r+b") as file, mmap.mmap(file.fileno(), 0) as media:
    end, found = 0, -1
    while found < 0:  # the file is mostly holes; seeking past its last data raises an error
        start = os.lseek(file.fileno(), end, os.SEEK_DATA)
        end = os.lseek(file.fileno(), start, os.SEEK_HOLE)
        found = media.find(bytes.fromhex(sys.argv[2]), start, end)
    media[found : found + 4096] = bytes(4096)
