"""The node's record, as it is stored.

`applied`, `created` and `reformatting` are optional keys of format 1, so that the validator of an earlier release,
which may still be installed on the node, can read the record.
"""

from __future__ import annotations

from ..base.fields import Fields
from ..model.record import Applied, KnownRegion, Record, Released

FORMAT = 1


def from_fields(stored: Fields) -> Record:
    fields = stored.with_defaults(reformatting={}, created=[], renewed=[], applied=[], is_torn_down=False)
    return Record(
        declared=fields.optional("declared", fields.mapping),
        regions=tuple(map(_known_region, fields.rows("regions"))),
        adopted=fields.texts_by_name("adopted"),
        released=tuple(map(_released, fields.rows("released"))),
        formatting=fields.texts("formatting"),
        removing=fields.texts_by_name("removing"),
        reformatting=fields.texts_by_name("reformatting"),
        created=fields.texts("created"),
        renewed=fields.texts("renewed"),
        applied=tuple(map(_applied, fields.rows("applied"))),
        is_torn_down=fields.flag("is_torn_down"),
    )


def _known_region(row: Fields) -> KnownRegion:
    return KnownRegion(row.text("key"), row.number("position"), row.optional("socket", row.number), row.texts("names"))


def _released(row: Fields) -> Released:
    return Released(row.text("region"), row.number("start"), row.number("end"), row.texts("erased_uuids"))


def _applied(row: Fields) -> Applied:
    return Applied(
        name=row.text("name"),
        namespace=row.text("namespace"),
        filesystem=row.text("filesystem"),
        filesystem_uuid=row.optional("filesystem_uuid", row.text),
        mount=row.optional("mount", row.path),
        dax=row.optional("dax", row.flag),
        mount_options=row.texts("mount_options"),
        adopted_options=row.texts("adopted_options"),
        uid=row.optional("uid", row.number),
        gid=row.optional("gid", row.number),
        permissions=row.optional("permissions", row.number),
        certify=bool(row.optional("certify", row.flag)),
        movable=row.optional("movable", row.flag),
    )
