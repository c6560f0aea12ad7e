"""The Node API, the runtime that gives each node a process, and the built-in nodes."""

from nodes.api import Input, Node, Output

__all__ = ["Input", "Node", "Output"]
