from pathlib import Path

from ansible_builder._target_scripts.introspect import process_collection

ROOT = Path(__file__).resolve().parents[3]


def test_ansible_builder_finds_an_ssh_client_and_no_python_package():
    python_lines, system_lines = process_collection(str(ROOT))
    assert python_lines == []
    assert "openssh-clients [platform:rpm]" in [line.strip() for line in system_lines]
