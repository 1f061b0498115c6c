"""The guest image: built once for each recipe, and cached outside the checkout."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

RECIPE = Path(__file__).resolve().parent / "recipe"
RELEASES = {"12": "bookworm", "13": "trixie"}


class LabError(Exception):
    """Something the lab's user has to put right."""


def cache_directory() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "daxready"
    return Path(os.environ.get("DAXREADY_CACHE") or default).resolve()


def recipe_key(recipe: Path = RECIPE) -> str:
    digest = hashlib.sha256()
    for path in sorted(recipe.iterdir()):
        digest.update(path.name.encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()[:12]


def ensure_image(debian: str) -> Path:
    """Return the directory with the kernel, initramfs, root disk and SSH key."""
    image = cache_directory() / "images" / f"debian{debian}-{recipe_key()}"
    image.parent.mkdir(parents=True, exist_ok=True)
    with image.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not image.exists():
            _build(debian, image)
    return image


def _build(debian: str, image: Path) -> None:
    staging, log = image.with_suffix(".partial"), image.with_suffix(".log")
    print(f"lab: building the Debian {debian} image; this takes some minutes, once (log: {log})", file=sys.stderr)
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    subprocess.run([*as_root, "rm", "-rf", "--one-file-system", str(staging)], check=True)
    staging.mkdir()
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", str(staging / "key")], check=True)
    with log.open("w") as output:
        command = [*as_root, "bash", str(RECIPE / "build.sh"), RELEASES[debian], str(staging)]
        status = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=False).returncode
    if status:
        ending = "\n".join(log.read_text(errors="replace").splitlines()[-20:])
        raise LabError(f"the image did not build. The end of {log}:\n{ending}")
    shutil.move(str(staging), image)
