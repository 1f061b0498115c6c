import subprocess
import sys
import zipfile

from ansible_collections.daxready.pmem.plugins.module_utils.base import payload

SCRIPT = """
import sys
sys.path.insert(0, sys.argv[1])
from p import payload
payload.compile_sources_once()
compiled = []
sys.addaudithook(lambda event, details: event == "compile" and compiled.append(details[1]))
from p.inner import answer
assert compiled.count(answer.__file__) == 1 and answer.__file__ == sys.argv[1] + "/p/inner/answer.py", compiled
assert answer.VALUE == 42
"""


def test_a_source_in_a_zip_file_is_compiled_once_and_keeps_its_path(tmp_path):
    with zipfile.ZipFile(tmp_path / "payload.zip", "w") as archive:
        archive.writestr("p/__init__.py", "")
        archive.writestr("p/inner/__init__.py", "")
        archive.writestr("p/inner/answer.py", "VALUE = 42")
        archive.write(payload.__file__, "p/payload.py")
    subprocess.run([sys.executable, "-c", SCRIPT, tmp_path / "payload.zip"], check=True)
