"""The program's entry. Started under the name pmem-status, it is that program."""

from __future__ import annotations

import os
import sys
from typing import Sequence

from ...plugins.module_utils.contracts.checks import RECIPE_CHECKS
from ...plugins.module_utils.contracts.exit_statuses import INTERRUPTED, WRONG_USAGE
from .checks.recipe_run import RecipeRun
from .options import Options, UsageError, parse


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        if os.path.basename(sys.argv[0]) == "pmem-status":
            from .status import cli as status

            return status.main(arguments)
        return _run(parse(arguments))
    except UsageError as error:
        print(f"pmem-validate: {error}", file=sys.stderr)
        return WRONG_USAGE
    except KeyboardInterrupt:
        return INTERRUPTED


def _run(options: Options) -> int:
    recipe = RecipeRun(options.timeout)
    if any(map(options.wants, RECIPE_CHECKS)) and not (options.passive or options.acceptance):
        recipe.start()
    from .run import run  # only now: importing the rest takes about as long as Bats takes to start

    try:
        return run(options, recipe)
    except UsageError:
        recipe.dismiss()
        raise
