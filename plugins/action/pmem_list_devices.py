"""Has the program on a node do the work of the module of the same name."""

from ..plugin_utils.on_node import ActionModule

__all__ = ["ActionModule"]
