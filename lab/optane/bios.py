"""What the BIOS does to the modules at a boot. All of it is assumed: no real BIOS was observed."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, Sequence

from .config_data import InterleaveSet, Status, answer_to
from .hardware import GIB, Platform
from .memory_map import ModuleState

Behaviour = Literal["apply", "reject", "ignore"]


def boot(platform: Platform, states: Sequence[ModuleState], behaviour: Behaviour) -> list[ModuleState]:
    answered = [_answer_goal(platform, state, behaviour) for state in states]
    return [_check_sets(state, answered) for state in answered]


def _answer_goal(platform: Platform, state: ModuleState, behaviour: Behaviour) -> ModuleState:
    request = state.config.pending
    has_passphrase = state.module.security in ("unlocked", "locked")
    if request is None or behaviour == "ignore" or has_passphrase:
        return state
    config = replace(state.config, answer_table=answer_to(request, platform.table_revision, behaviour == "apply"))
    if behaviour == "reject":
        was_configured = config.status not in (Status.NEW, Status.BAD)
        return replace(state, config=replace(config, status=Status.REVERTED if was_configured else Status.BAD))
    volatile_size = platform.usable_bytes(state.module) - request.persistent_size // GIB * GIB
    return ModuleState(state.module, replace(config, status=Status.VALID, sets=request.sets), volatile_size)


def _check_sets(state: ModuleState, states: Sequence[ModuleState]) -> ModuleState:
    """A module is not mapped while one of its sets lacks a member, and is mapped again when that comes back."""
    status = state.config.status
    if not all(_is_whole(interleave, states) for interleave in state.config.sets):
        status = Status.BROKEN_SET
    elif status == Status.BROKEN_SET:
        status = Status.VALID
    return replace(state, config=replace(state.config, status=status))


def _is_whole(interleave: InterleaveSet, states: Sequence[ModuleState]) -> bool:
    agreeing = {
        state.module.identity for state in states if any(own.members == interleave.members for own in state.config.sets)
    }
    return all(member.identity in agreeing for member in interleave.members)
