"""Runs the module of the same name on a node."""

from ..plugin_utils.on_node import ActionModule

__all__ = ["ActionModule"]
