"""The node's record: what release 1.0.0 stored, and what no release stored."""

import json

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.adapters import state
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import NodeError

UUID = "aaaaaaaa-0000-4000-8000-00000000000b"
REGION = {"key": "0x01", "position": 1, "socket": None, "names": ["a"]}
APPLIED = {"name": "a", "namespace": UUID, "filesystem": "xfs", "mount_options": [], "adopted_options": []}
OF_FIRST_RELEASE = {
    "format": 1,
    "declared": {"pmem_namespaces": []},
    "regions": [REGION],
    "adopted": {"a": UUID},
    "released": [{"region": "0x01", "start": 0, "end": 9, "erased_uuids": [UUID]}],
    "formatting": [UUID],
    "removing": {UUID: "all"},
}


def test_a_record_of_the_first_release_opens_whole_and_keeps_its_keys():
    written = json.loads(json.dumps(state.RECORD.to_json(state.RECORD.from_json(OF_FIRST_RELEASE))))
    assert {key for key, value in OF_FIRST_RELEASE.items() if written.get(key) != value} == {"released"}
    assert not any(value for key, value in written.items() if key not in OF_FIRST_RELEASE)


OF_GOAL = {"region": "0x02", "start": 0, "end": 9, "erased_uuids": []}


@pytest.mark.parametrize(
    ("released", "renewed"),
    [
        ([OF_GOAL], ("0x02",)),
        ([{**OF_GOAL, "start": 4}], ()),
        ([{**OF_GOAL, "region": REGION["key"]}], ()),
        ([{**OF_GOAL, "erased_uuids": [UUID]}], ()),
        ([OF_GOAL, {**OF_GOAL, "start": 9, "end": 12, "erased_uuids": [UUID]}], ()),
    ],
)
def test_of_released_space_only_a_region_that_awaits_its_first_layout_stays_free_to_use(released, renewed):
    assert state.RECORD.from_json({**OF_FIRST_RELEASE, "released": released}).renewed == renewed


def damaged(**changes):
    return json.dumps({**OF_FIRST_RELEASE, **changes})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "Expecting"),
        ("[]", "the file is not a mapping"),
        ('{"format": 2}', "it has format 2"),
        ('{"format": 1}', "lacks `regions`"),
        ("[" * 5000 + "]" * 5000, "nested"),
        (damaged(regions=[{**REGION, "key": ["0x01"]}]), "`key` in an entry of `regions` is not text"),
        (damaged(regions=[{**REGION, "position": "1"}]), "`position`"),
        (damaged(regions=[{**REGION, "position": -1}]), "`position`"),
        (damaged(regions=[{**REGION, "names": "a"}]), "`names`"),
        (damaged(regions=[7]), "an entry of `regions` is not a mapping"),
        (damaged(adopted={"a": []}), "`adopted`"),
        (damaged(formatting=[{}]), "`formatting`"),
        (damaged(declared=[]), "`declared`"),
        (damaged(applied=[{**APPLIED, "mount": "relative"}]), "`mount`"),
        (damaged(applied=[{**APPLIED, "dax": "no"}]), "`dax`"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_damaged_or_newer_record_is_an_error_and_not_an_empty_one(tmp_path, monkeypatch, text, cause):
    (tmp_path / "layout.json").write_text(text)
    monkeypatch.setattr(state.RECORD, "path", str(tmp_path / "layout.json"))
    with pytest.raises(NodeError, match="loses no data") as error:
        state.RECORD.read()
    assert cause in str(error.value)


@pytest.mark.parametrize("declared", [7, None, "[[", [[1]], [{"name": ["data"]}], {"name": "data", "size": "9" * 400}])
def test_an_earlier_declaration_that_makes_no_sense_does_not_stop_a_run(in_service, declared):
    in_service.record = in_service.record._replace(declared={"pmem_namespaces": declared}, applied=())
    in_service.fstab = in_service.fstab.replace(",dax,", ",")
    in_service.reboot()
    assert not in_service.provision(namespaces={"name": "data"})
    assert all(mount.dax for mount in in_service.mounts)
