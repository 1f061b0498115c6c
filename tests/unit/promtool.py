"""The real promtool: the one on PATH, or Debian's, unpacked into the lab's cache.

Installing Debian 12's package would start a Prometheus server.
"""

import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

from lab.image import cache_directory

PACKAGES = ("promtool", "prometheus")  # it has had a package of its own since Debian 13


def run(*arguments, stdin=""):
    done = subprocess.run([_program(), *arguments], input=stdin, capture_output=True, text=True, timeout=300)
    return done.returncode, done.stdout + done.stderr


@functools.cache
def _program():
    cached = cache_directory() / "promtool"
    if not (shutil.which("promtool") or cached.exists()):
        _fetch(cached)
    return shutil.which("promtool") or cached


def _fetch(target):
    assert shutil.which("apt-get"), "Put promtool on PATH. It comes with Prometheus."
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        for package in PACKAGES:
            done = subprocess.run(["apt-get", "download", package], cwd=scratch, capture_output=True, text=True)
            if done.returncode == 0:
                subprocess.run(["dpkg-deb", "--extract", *Path(scratch).glob("*.deb"), scratch], check=True)
                Path(scratch, "usr/bin/promtool").replace(target)
                return
    raise AssertionError(f"Run `apt-get update`, or put promtool on PATH. apt-get said: {done.stderr}")
