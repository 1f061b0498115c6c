"""The check of a mount's SELinux labels, on a real directory whose labels are pictured."""

import errno

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters.mounts import selinux
from ansible_collections.daxready.pmem.validation.pmem_validate.options import Options
from ansible_collections.daxready.pmem.validation.pmem_validate.schedule import run_checks
from pictured_node import HOST, MOUNT, NAMESPACE, VOLUME, facts


@pytest.fixture
def problems(tmp_path, monkeypatch, pictured_mounts):
    (tmp_path / "table").touch()
    namespace = NAMESPACE._replace(volumes=(VOLUME._replace(mounts=(MOUNT._replace(path=str(tmp_path)),)),))

    def judge(mode, label_of):
        monkeypatch.setattr(selinux, "label_of", label_of)
        node = facts(namespace=namespace, host=HOST._replace(selinux=mode))
        found = run_checks(node, Options(only=("layout",), passive=True))
        return [finding.result[:2] for finding in found if finding.result.status not in ("pass", "skip")]

    return judge


@pytest.mark.parametrize(
    ("mode", "top", "inside", "expected"),
    [
        ("enforcing", "var_t", "var_t", []),
        ("enforcing", "unlabeled_t", "var_t", [("fail", "selinux-unlabelled")]),
        ("enforcing", "var_t", "unlabeled_t", [("warn", "selinux-unlabelled")]),
        ("permissive", "unlabeled_t", "unlabeled_t", [("warn", "selinux-unlabelled")]),
        ("off", "unlabeled_t", "unlabeled_t", []),
    ],
)
def test_labels(problems, mode, top, inside, expected):
    assert problems(mode, lambda path: f"system_u:object_r:{inside if path.endswith('/table') else top}:s0") == expected


def test_a_label_that_cannot_be_read_does_not_pass(problems):
    def broken(path):
        raise OSError(errno.EIO, "Input/output error")

    assert problems("enforcing", broken) == [("error", "io-error")]
