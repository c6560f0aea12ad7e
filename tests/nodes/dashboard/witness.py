"""A node that writes down every command, so that tests need not take the page's word or the recorder's."""

from pathlib import Path

import msgspec

from msgs import Command
from nodes import Input, Node
from tests.graphs import wait_for

NAME = "<b>witness"  # Which the page must show as text.
WITNESS = f"{NAME}.type:={__file__}:Witness"


class Witness(Node):
    command = Input(Command, queue="all")

    def on_command(self, command):
        with Path("commands.jsonl").open("ab") as file:
            file.write(msgspec.json.encode(command) + b"\n")


class Testimony:
    def __init__(self, folder):
        self._path, self._commands, self._read = folder / "commands.jsonl", [], 0
        self._path.touch()

    def all(self):
        with self._path.open("rb") as file:
            file.seek(self._read)
            lines = file.read().rpartition(b"\n")
        self._read += len(lines[0] + lines[1])
        self._commands += msgspec.json.Decoder(Command).decode_lines(lines[0])
        return self._commands

    def next(self, wanted=lambda command: True, count=1, **fields):
        """Wait for `count` more commands that fit, and return the last of them."""
        start = len(self.all())

        def fitting():
            found = [
                command
                for command in self.all()[start:]
                if all(getattr(command, name) == value for name, value in fields.items()) and wanted(command)
            ]
            return found[count - 1 :]

        return wait_for(fitting, why=lambda: f"for {fields}, after {self._commands[-3:]}")[0]
