"""Read the node, run the checks, print the certificate."""

from __future__ import annotations

import os
import sys
import threading
import time
from typing import Any

from ...plugins.module_utils.base.atomic import replace_text
from ...plugins.module_utils.contracts.certificate import EXIT_STATUS, Certificate
from ...plugins.module_utils.contracts.exit_statuses import INCOMPLETE
from . import certificate, formats
from .checks.recipe_run import RecipeRun
from .facts import KEPT_CERTIFICATE, gather
from .options import Options
from .schedule import run_checks
from .text import as_text


def run(options: Options, recipe: RecipeRun) -> int:
    """Returns the exit status."""
    if options.acceptance not in (None, "verify"):
        return int(_acceptance_steps().run(options))
    result = certify(options, recipe)
    status = EXIT_STATUS[result["verdict"]]
    return status if _deliver(result, options) else status or INCOMPLETE


def certify(options: Options, recipe: RecipeRun) -> Certificate:
    started = time.time()
    if options.acceptance:
        _acceptance_steps().wait_for_boot(options)
    facts = gather(options)
    # First, since the other checks write to the filesystems. A kept run also clears up after an abandoned one.
    of_reboot = _acceptance_steps().findings(facts, options) if options.acceptance or options.keep else []
    versions: dict[str, str | None] = {}
    asking = threading.Thread(target=lambda: versions.update(certificate.read_versions(facts, options)), daemon=True)
    asking.start()
    findings = run_checks(facts, options, recipe) + of_reboot
    asking.join()
    return certificate.assemble(facts, options, findings, versions, started)


def _acceptance_steps() -> Any:
    from .acceptance import steps  # most runs don't need it, and importing takes much of a passive run's time

    return steps


def _deliver(result: Certificate, options: Options) -> bool:
    kept = not options.keep or _write(KEPT_CERTIFICATE, formats.as_json(result))
    terminal = not options.output and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    colour = options.format == "text" and terminal and not os.environ.get("NO_COLOR")
    text = (
        as_text(result, colour, options.verbose)
        if options.format == "text"
        else formats.RENDERERS[options.format](result)
    )
    return _write(options.output, text) and kept


def _write(path: str | None, text: str) -> bool:
    try:
        if path is None:
            with open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False) as output:
                output.write(text)
        else:
            replace_text(path, text)
    except BrokenPipeError:
        pass  # the reader has seen enough
    except OSError as error:
        print(f"pmem-validate: {path or 'the output'} can't be written: {error.strerror}", file=sys.stderr)
        return False
    return True
