"""python -m scripts.reference: writes the generated files that are out of date."""

from __future__ import annotations

import sys
from pathlib import Path

import yaml

from . import literals

ROOT = Path(__file__).resolve().parents[2]


def generated_files(root: Path) -> dict[Path, str]:
    from . import codes, roles, schema, variables  # they import model/codes.py, so main() has to write that first

    return {
        **roles.generated_files(root / "roles"),
        root / "docs/variables.md": variables.page(variables.documented_variables(root)),
        root / literals.PATH: literals.source(),
        root / schema.PATH: schema.text(),
        root / "docs/causes.md": codes.causes_page(),
        root / "docs/refusals.md": codes.refusals_page(),
    }


def stale_files(root: Path) -> dict[Path, str]:
    return {path: text for path, text in generated_files(root).items() if not path.exists() or path.read_text() != text}


def main() -> int:
    (ROOT / literals.PATH).write_text(literals.source())
    try:
        stale = stale_files(ROOT)
    except (ValueError, OSError, yaml.YAMLError) as error:
        print(error, file=sys.stderr)
        return 1
    for path, text in stale.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        print(f"Wrote {path.relative_to(ROOT)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
