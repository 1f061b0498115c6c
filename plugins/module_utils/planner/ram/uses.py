"""What a dax device is, and is to become. A namespace and a region back end describe theirs alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ...matching.binding import Binding
from ...model.node import Namespace, Region
from ...model.refusal import Refusal
from ..effects import Loss

if TYPE_CHECKING:
    from ..plan import Action


class Dax(NamedTuple):
    name: str
    contents: Loss  # with the namespace, if it has one
    dev: str | None  # dax0.0; None until an earlier step has made it
    size: int


class DaxUse(NamedTuple):
    dax: Dax
    address: int = 0  # as it is, or is expected to be
    movable: bool | None = None  # None: it is not to be RAM
    is_in_use_as_ram: bool = False  # so it holds nobody's data
    holds_pages: bool = False  # of programs, which no next owner may see
    binding: Binding | None = None  # of a namespace
    # The rest is for a device without a namespace, of which only its back end knows these things.
    is_unused: bool = False  # daxready has made it, and has not handed it over
    obstacles: tuple[Refusal, ...] = ()  # to the loss of its contents
    closing: tuple[Action, ...] = ()  # the steps that take it from its owner
    opening: tuple[Action, ...] = ()  # and those that hand it over as a devdax


def dax_of(name: str, region: Region, namespace: Namespace) -> Dax:
    dev = None if namespace.planned else (namespace.device or namespace.dev).rpartition("/")[2]
    return Dax(name, Loss("destroy", region, namespace), dev, namespace.usable)
