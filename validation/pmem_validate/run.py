"""Read the node, run the checks, print the certificate."""

from __future__ import annotations

import os
import threading
import time
from typing import Any

from ...plugins.module_utils.contracts.acceptance import NOTES
from ...plugins.module_utils.contracts.certificate import EXIT_STATUS, Certificate
from ...plugins.module_utils.contracts.exit_statuses import INCOMPLETE
from . import certificate, formats, output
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
    has_test = options.acceptance or (options.keep and os.path.exists(NOTES))
    of_reboot = _acceptance_steps().findings(facts, options) if has_test else []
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
    kept = not options.keep or output.write(KEPT_CERTIFICATE, formats.as_json(result))
    colour = not options.output and output.takes_colour()
    text = (
        as_text(result, colour, options.verbose)
        if options.format == "text"
        else formats.RENDERERS[options.format](result)
    )
    return output.write(options.output, text) and kept
