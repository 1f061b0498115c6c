"""One run of the recipe's Bats suite. Bats is slow to start, so it can start before the mounts are known."""

from __future__ import annotations

import os
import threading
from contextlib import suppress
from typing import Sequence

from ...common.bundle import read_bundled
from . import bats

_FILES = ("validation/bats/recipe.bats", "validation/bats/recipe.bash")
_LONGEST_RUN = 20  # times the limit for one finding; a last resort, since that limit restarts with each finding


class RecipeRun:
    def __init__(self, seconds: float) -> None:
        self.longest_seconds = seconds * _LONGEST_RUN + 2 * bats.GRACE_SECONDS
        self._seconds = seconds
        self._thread: threading.Thread | None = None
        self._pipe: tuple[int, int] | None = None
        self._outcome: bats.Transcript | Exception = bats.Transcript("")

    def start(self) -> None:
        if not self._thread:
            self._pipe = os.pipe()
            self._thread = threading.Thread(target=self._run, args=self._pipe[:1], daemon=True)
            self._thread.start()

    def finish(self, mounts: Sequence[str], dax_mounts: Sequence[str]) -> bats.Transcript:
        self.start()
        if self._thread and self._pipe:
            writing, self._pipe = self._pipe[1], None
            # Open until Bats has ended: its own opening of the pipe would wait for a writer.
            with open(writing, "wb", buffering=0) as pipe:
                with suppress(BrokenPipeError):  # Bats has ended already
                    pipe.write(b"".join(os.fsencode("\n".join(paths)) + b"\0" for paths in (mounts, dax_mounts)))
                self._thread.join()
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def dismiss(self) -> None:
        """For a run that was started and not needed. Waiting lets it remove its files before the validator ends."""
        if self._pipe:
            with suppress(Exception):
                self.finish((), ())
            self._thread = None

    def _run(self, reading: int) -> None:
        try:
            texts = "".join(read_bundled(name).decode() + "\0" for name in _FILES)
            pipe = f"DAXREADY_PIPE=/proc/{os.readlink('/proc/self')}/fd/{reading}"
            self._outcome = bats.run("-", [pipe], self._seconds, self._seconds * _LONGEST_RUN, text=texts)
        except Exception as error:  # raised again by finish
            self._outcome = error
        finally:
            os.close(reading)
