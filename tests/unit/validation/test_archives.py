"""Each program's archive holds the code that it imports, and no more."""

import re
import subprocess
import sys
import zipfile

import pytest
from ansible_collections.daxready.pmem.validation import build, sources

# Imports every module of an archive, with nothing of the checkout in reach.
IMPORT_ALL = """
import importlib, sys, zipfile
sys.path.insert(0, sys.argv[1])
for name in zipfile.ZipFile(sys.argv[1]).namelist():
    if name.startswith("daxready/") and name.endswith(".py"):
        importlib.import_module(name[:-3].replace("/__init__", "").replace("/", "."))
"""


@pytest.fixture(params=sources.PROGRAMS)
def built(request, program):
    return build.build(request.param, program.parent)


def test_it_holds_nothing_that_plans_or_applies_a_layout_and_nothing_of_the_other_program(built):
    other = {"pmem-validate": "pmem_bench|templates/fio", "pmem-bench": "pmem_validate|validation/bats"}[built.name]
    with zipfile.ZipFile(built) as archive:
        names = archive.namelist()
    assert "daxready/plugins/module_utils/adapters/nvdimm/ndctl.py" in names
    assert [
        name for name in names if re.search(rf"/{other}/|/(node_plan|performer|storage|mkfs|performing)\.py", name)
    ] == []


def test_it_runs_by_itself(built, tmp_path):
    subprocess.run([sys.executable, "-I", "-S", "-c", IMPORT_ALL, built], cwd=tmp_path, check=True)
    assert built.name in subprocess.check_output([sys.executable, "-I", "-S", built, "--help"], text=True)


def test_every_way_to_import_is_followed(tmp_path, monkeypatch):
    files = {
        "top/cli.py": "import os\nfrom . import sibling\ndef later():\n    from ..shared.lazy import function\n",
        "top/__init__.py": "from .of_package import NAME\n",
        "top/sibling.py": "from .cli import later\n",
        "top/of_package.py": "",
        "shared/lazy.py": "",
    }
    for name, text in {**files, "top/unused.py": "", "os.py": ""}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(build, "ROOT", tmp_path)
    assert set(build._imported_by("top.cli")) == set(files)
