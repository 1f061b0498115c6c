"""The guest images: each is built once for its recipe, and cached outside the checkout."""

from __future__ import annotations

import fcntl
import functools
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Callable, Iterable

RECIPE = Path(__file__).resolve().parent / "recipe"
EXTRAS = Path(__file__).resolve().parent / "extras"
RELEASES = {"11": "bullseye", "12": "bookworm", "13": "trixie"}


class LabError(Exception):
    """Something the lab's user has to put right."""


def cache_directory() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "daxready"
    return Path(os.environ.get("DAXREADY_CACHE") or default).resolve()


def mirrors_of(release: str) -> list[str]:
    """For a release that has left Debian's usual mirror."""
    return os.environ.get(f"DAXREADY_{release.upper()}_MIRROR", "").split()


def recipe_key(recipe: Path = RECIPE) -> str:
    return _key(sorted(recipe.iterdir()))


def _key(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.name.encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()[:12]


def extra_names() -> list[str]:
    return sorted(path.stem for path in EXTRAS.glob("*.sh") if path.name != "build.sh")


def ensure_image(debian: str, extras: Iterable[str] = ()) -> Path:
    """Return the directory with the kernel, initramfs, root disk and SSH key."""
    base = _built_once(f"debian{debian}-{recipe_key()}", functools.partial(_build_base, debian))
    names = sorted(set(extras))
    if not names:
        return base
    scripts = [EXTRAS / f"{name}.sh" for name in names]
    name = "-".join([base.name, *names, _key([EXTRAS / "build.sh", *scripts])])
    return _built_once(name, functools.partial(_add_extras, debian, base, scripts))


def release_of(image: str) -> str:
    """The Debian release of a directory from ensure_image."""
    return Path(image).name.partition("-")[0][len("debian") :]


def _built_once(name: str, build: Callable[[Path], None]) -> Path:
    image = cache_directory() / "images" / name
    image.parent.mkdir(parents=True, exist_ok=True)
    with image.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not image.exists():
            staging = image.with_suffix(".partial")
            subprocess.run(_as_root("rm", "-rf", "--one-file-system", str(staging)), check=True)
            staging.mkdir()
            build(staging)
            staging.rename(image)
    return image


def _build_base(debian: str, staging: Path) -> None:
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", str(staging / "key")], check=True)
    _run_build(staging, "bash", str(RECIPE / "build.sh"), RELEASES[debian], str(staging), *mirrors_of(RELEASES[debian]))


def _add_extras(debian: str, base: Path, scripts: list[Path], staging: Path) -> None:
    for name in ("kernel", "initramfs", "key"):
        shutil.copy(base / name, staging)
    release = RELEASES[debian]
    archives = " ".join(mirrors_of(release))
    command = ["bash", str(EXTRAS / "build.sh"), release, archives, str(base), str(staging), *map(str, scripts)]
    _run_build(staging, "unshare", "--mount", *command)


def _run_build(staging: Path, *command: str) -> None:
    log = staging.with_suffix(".log")
    print(f"lab: building the image {staging.stem}; this takes some minutes, once (log: {log})", file=sys.stderr)
    with log.open("w") as output:
        ended = subprocess.run(_as_root(*command), stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=False)
    if ended.returncode:
        ending = "\n".join(log.read_text(errors="replace").splitlines()[-20:])
        raise LabError(f"the image did not build. The end of {log}:\n{ending}")


def _as_root(*command: str) -> list[str]:
    return list(command) if os.geteuid() == 0 else ["sudo", *command]
