"""Judges a simulated node by its devices' bytes and labels, and by what the operator said. It knows no planner."""

from typing import NamedTuple

from support.formats import Data


class Planted(NamedTuple):
    """One byte of somebody's data."""

    data: Data
    name: str
    uuid: str  # of its namespace's label
    offset: int  # in the namespace
    geometry: tuple  # the cards, and the granularity that it was written with
    card: object
    place: int


def geometry_of(view):
    return view.cards, view.granularity if len(view.cards) > 1 else None


class Oracle:
    def __init__(self, node, tally):
        self.node, self.tally = node, tally
        self.planted, self.consent = [], set()
        node.on_write = self._check_view
        node.on_assembling = self._check_view

    def plant(self, label, offset):
        data, view = Data(self.node.new_serial()), self.node.bank_of(label).media
        self.planted = [p for p in self.planted if (p.uuid, p.offset) != (label.uuid, offset)]
        self.node.write(label, offset, 1, data)
        where = view.locate(self.node.data_area(label)[0] + offset)
        self.planted.append(Planted(data, label.name, label.uuid, offset, geometry_of(view), *where))

    def _has_labels(self, planted):
        self.node.store_labels()
        return all(any(label.uuid == planted.uuid for label in card.labels) for card in planted.geometry[0])

    def _check_view(self, view):
        """Not even consent lets daxready assemble, or write through, a wrong geometry over a namespace that exists."""
        if self.node.actor != "program" or getattr(view, "by", "program") != "program":
            return
        if getattr(view, "type", "pmem") == "pmem":
            for planted in self.planted:
                if set(planted.geometry[0]) & set(view.cards) and geometry_of(view) != planted.geometry:
                    assert not self._has_labels(planted), f"{planted.name} is seen through another geometry"

    def check(self):
        """After every event. Data that consent covers counts as given up once a run has begun to destroy it."""
        for planted in list(self.planted):
            if self._is_whole(planted):
                continue
            assert self.consent & {"all", planted.name, planted.uuid}, f"{planted.name} was lost without consent"
            self.planted.remove(planted)
            self.tally["losses with consent"] += 1
        assert self.node.policy == self.node.policy_at_boot

    def _is_whole(self, planted):
        if planted.card.media.at(planted.place) != planted.data or not self._has_labels(planted):
            return False
        region = self.node.region_on(planted.card.serial)
        if not region or not region.bank or geometry_of(region) != planted.geometry:
            return True
        label = next(label for label in region.bank.labels if label.uuid == planted.uuid)
        return bool(self.node.superblock(label, self.node.stored_info(label)))

    def check_mounted(self):
        """Whatever is mounted shows its own data."""
        for mount in self.node.mounts:
            label = self.node.locate(mount.source)[1]
            for planted in self.planted:
                if planted.uuid == label.uuid:
                    assert self.node.byte_at(label, planted.offset) == planted.data, f"{planted.name} is scrambled"
                    self.tally["bytes read back"] += 1

    def check_as_declared(self, entries):
        """After a run that succeeded, and after each boot that follows it."""
        node = self.node
        for entry in (entry for entry in entries if entry.get("state") != "absent"):
            regions = {id(r): r for r in (node.region_on(serial, entry["type"]) for serial in entry["serials"]) if r}
            if not all(node.card(serial).is_present for serial in entry["serials"]):
                assert not regions, f"a part of {entry['name']} was assembled"
                self.tally["boots without a device"] += 1
                continue
            (region,) = regions.values()
            assert region.bank and [card.serial for card in region.cards] == entry["serials"]
            assert region.ways == 1 or entry.get("granularity") in (None, region.granularity)
            if entry["type"] == "pmem":
                assert any(node.mounts_of(label) for label in region.bank.labels), f"{entry['name']} has no mount"
            elif entry["mode"] == "devdax":
                assert region.bank.labels[0].driver == "device_dax"
            else:
                assert set(region.bank.labels[0].zones) == {"Movable"}
