"""The node's record, as it is stored."""

from __future__ import annotations

from ..base.fields import Fields
from ..model.record import Applied, KnownRegion, Record

FORMAT = 1


def from_fields(stored: Fields) -> Record:
    fields = stored.with_defaults(
        reformatting={}, created=[], unzeroed=[], renewed=[], released=[], applied=[], is_torn_down=False
    )
    return Record(
        declared=fields.optional("declared", fields.mapping),
        regions=tuple(map(_known_region, fields.rows("regions"))),
        adopted=fields.texts_by_name("adopted"),
        formatting=fields.texts("formatting"),
        removing=fields.texts_by_name("removing"),
        reformatting=fields.texts_by_name("reformatting"),
        created=fields.texts("created"),
        unzeroed=fields.texts("unzeroed"),
        renewed=fields.texts("renewed") or _released_by_goal(fields),
        applied=tuple(map(_applied, fields.rows("applied"))),
        is_torn_down=fields.flag("is_torn_down"),
    )


def _known_region(row: Fields) -> KnownRegion:
    return KnownRegion(row.text("key"), row.number("position"), row.optional("socket", row.number), row.texts("names"))


def _released_by_goal(fields: Fields) -> tuple[str, ...]:
    """Releases 1.0.0 and 1.1.0 listed extents. A region that awaits its first layout has one, which erased nothing."""
    extents = fields.rows("released")
    keys = [extent.text("region") for extent in extents] + [known.text("key") for known in fields.rows("regions")]
    of_goals = [e.text("region") for e in extents if not e.number("start") and not e.texts("erased_uuids")]
    return tuple(key for key in of_goals if keys.count(key) == 1)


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
