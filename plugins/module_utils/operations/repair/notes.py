"""What repair.yml keeps on a node: the damage that it last saw, the data that it gave up, and unfinished work."""

from __future__ import annotations

from typing import Any

from ...base.fields import Fields, plain
from ...base.stored import StoredFile
from ...contracts import damage
from ...model.damage import Damage, LostData, Notes, Remount, TakenDown, Unchecked
from ...model.paths import DAMAGE_NOTES


def _decode(fields: Fields) -> Notes:
    fields = fields.with_defaults(taken_down=[], unchecked=[])
    found = tuple(damage.from_json(row.as_stored()) for row in fields.rows("found"))
    losses = tuple(
        LostData(row.text("id"), row.text("time"), damage.from_json(row.mapping("damage")))
        for row in fields.rows("losses")
    )
    of_old_release = fields.optional("unfinished", fields.inner)
    if of_old_release:
        return Notes(found, losses, *_work_of_1_1_0(of_old_release, found))
    taken_down, unchecked = map(_taken_down, fields.rows("taken_down")), map(_unchecked, fields.rows("unchecked"))
    return Notes(found, losses, tuple(taken_down), tuple(unchecked))


def _remount(row: Fields) -> Remount:
    return Remount(row.number("start"), row.path("path"), row.text("filesystem"), row.text("options"))


def _taken_down(row: Fields) -> TakenDown:
    region, mounts = row.optional("region", row.text), tuple(map(_remount, row.rows("mounts")))
    return TakenDown(row.text("boot_id"), row.text("identity"), region, row.text("mode"), mounts)


def _unchecked(row: Fields) -> Unchecked:
    place = row.text("identity"), row.number("start"), row.text("kind")
    return Unchecked(*place, row.texts_by_name("held"), tuple(map(_remount, row.rows("mounts"))))


def _work_of_1_1_0(work: Fields, found: tuple[Damage, ...]) -> tuple[tuple[TakenDown, ...], tuple[Unchecked, ...]]:
    """That release gave only a device number for a namespace without a label. The same run's findings have its UUID."""
    named = (each.identity for each in found if each.name == work.text("dev"))
    label_uuid = work.optional("label_uuid", work.text)
    identity, rows = label_uuid or next(named, ""), work.rows("mounts")
    sound = tuple(_remount(row) for row in rows if not row.flag("needs_check"))
    in_doubt = [_remount(row) for row in rows if row.flag("needs_check")]
    return (
        (TakenDown(work.text("boot_id"), identity, None if label_uuid else "", work.text("mode"), sound),),
        tuple(Unchecked(identity, mount.start, mount.filesystem, mounts=(mount,)) for mount in in_doubt),
    )


def _encode(notes: Notes) -> dict[str, Any]:
    losses = [{**loss._asdict(), "damage": damage.to_json(loss.damage)} for loss in notes.losses]
    return {**plain(notes), "found": [damage.to_json(each) for each in notes.found], "losses": losses}


NOTES = StoredFile(
    DAMAGE_NOTES,
    damage.FORMAT,
    _decode,
    Notes(),
    "Look in HOST.damage.json on the controller for lost data, and check each filesystem that it names. Then remove "
    "the unreadable file.",
    _encode,
)
