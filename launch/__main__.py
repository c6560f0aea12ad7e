"""`python -m launch`: run a graph, or use one of the tools."""

import argparse
import os
import sys
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a spinning thread for each core.

from launch import cli

_TOOLS = {
    "check": "check a graph file without starting it",
    "graph": "print a graph file as a Mermaid chart",
    "nodes": "list node types with their ports and parameters",
    "topics": "list the topics of a running graph",
    "echo": "print a topic's messages as JSON lines",
    "hz": "measure a topic's rate",
    "keys": "make the key that a graph's hosts share",
}
_EPILOG = """\
shipped graphs: drive.yaml, record.yaml, replay.yaml, review.yaml, signs.yaml, lane_follower.yaml

examples:
  python -m launch drive.yaml
  python -m launch drive.yaml sim:=udacity model:=models/mine.keras speed:=20
  python -m launch drive.yaml track:=random:7 laps:=3 realtime:=false dashboard:=false
  python -m launch drive.yaml steering.type:=my_nodes.py:MyNode
  python -m launch record.yaml driver:=human

tools, each with its own --help:
"""


def main() -> int | None:
    if sys.argv[1:2] and sys.argv[1] in _TOOLS:
        _use_tool(sys.argv[1], sys.argv[2:])
        return None
    parser = argparse.ArgumentParser(
        prog="python -m launch",
        description="Run a graph, one process to a node.",
        epilog=_EPILOG + "".join(f"  python -m launch {name:7} {text}\n" for name, text in _TOOLS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    _add_graph(parser)
    parser.add_argument("--host", metavar="NAME", help="which of the graph's hosts this machine is")
    parser.add_argument("--tcp", action="store_true", help="join nodes by loopback TCP, as on Windows")
    options = parser.parse_intermixed_args()

    from launch.supervision.command import run_graph

    return run_graph(options.file, options.overrides, options.host, options.tcp)


def _add_graph(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a graph file, from this folder or else a shipped one")
    parser.add_argument(
        "overrides", nargs="*", default=[], metavar="name:=value", help="set an argument, or node.key:=value"
    )


def _use_tool(tool: str, arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog=f"python -m launch {tool}", description=f"{_TOOLS[tool].capitalize()}."
    )
    if tool in ("check", "graph"):
        _add_graph(parser)
    elif tool == "nodes":
        parser.add_argument(
            "types", nargs="*", metavar="TYPE", help="a node type or a .py file (default: shipped)"
        )
    elif tool == "keys":
        parser.add_argument("file", nargs="?", type=Path, default="tiller.key", help="default: %(default)s")
    else:
        parser.add_argument("--pid", type=int, help="the launcher's process, if several graphs are running")
        if tool != "topics":
            parser.add_argument("topic", metavar="TOPIC")
            parser.add_argument("-n", "--count", type=cli.positive, help="stop after this many lines")
    options = parser.parse_args(arguments)

    if tool == "keys":
        from launch.hosts import fingerprint, make_key

        print(f"Made key {fingerprint(make_key(options.file))} in {options.file}. Copy it to each host.")
    elif tool in ("check", "graph", "nodes"):
        from launch.tools import describe

        if tool == "nodes":
            describe.list_nodes(options.types)
        else:
            (describe.check if tool == "check" else describe.mermaid)(options.file, options.overrides)
    else:
        from launch.tools import attach

        if tool == "topics":
            attach.topics(options.pid)
        else:
            (attach.echo if tool == "echo" else attach.hz)(options.topic, options.pid, options.count)


if __name__ == "__main__":
    cli.run(main)
