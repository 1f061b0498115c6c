"""The one guard of scratch writes: those of the checks, the acceptance test and the benchmark (safety rule 7)."""

from __future__ import annotations

from ..matching.targets import to_overwrite
from ..model.node import Namespace, Node
from ..model.refusal import Refusal, Refused


def devdax_named(word: str, node: Node) -> Namespace:
    """Raises Refused unless the word names exactly one namespace, and that is a devdax."""
    namespace = to_overwrite(word, node, "The scratch setting")
    if namespace.mode != "devdax":
        found = f"{namespace.title} is named as scratch, but it is in {namespace.mode} mode."
        raise Refused(Refusal("no-match", found, "Leave it out: only a devdax has to be named as scratch."))
    return namespace
