"""The machines of a graph that spans several, and the key that they share."""

import hashlib
import os
import re
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from launch.files import Layer, Setting
from msgs import UserError
from msgs.paths import user_path
from nodes.yaml_file import read_yaml

DEFAULT_PORT = 5600
DEFAULT_KEY_FILE = "tiller.key"
KEY_VERSION = 1
_HIGHEST_PORT = 65000  # Each node takes one of the ports that follow.


class Address(NamedTuple):
    machine: str
    port: int

    def endpoint(self, offset: int = 0) -> str:
        try:
            return f"tcp://{socket.gethostbyname(self.machine)}:{self.port + offset}"
        except (OSError, UnicodeError) as error:
            raise UserError(f"Cannot find the machine '{self.machine}'.") from error


@dataclass
class Hosts:
    addresses: dict[str, Address]
    key_file: Path


def read_hosts(layer: Layer) -> Hosts | None:
    if not layer.hosts:
        return None
    key = layer.options.get("key") or next(iter(layer.hosts.values()))._replace(value=DEFAULT_KEY_FILE)
    addresses = {name: _address(name, setting) for name, setting in layer.hosts.items()}
    return Hosts(addresses, key.folder / user_path(str(key.value)))


def make_key(path: Path) -> str:
    import zmq

    key = zmq.curve_keypair()[1]
    with open(path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(
            f"# Whoever has this file can drive the car.\nversion: {KEY_VERSION}\nsecret: '{key.decode()}'\n"
        )
    return key.decode()


def read_key(path: Path) -> str:
    import zmq

    if not path.exists():
        raise UserError(
            f"There is no key {path}. Make it with `python -m launch keys`, and copy it to each host."
        )
    content = read_yaml(path)
    key = str(content.get("secret"))
    try:
        if content.get("version") == KEY_VERSION and len(key) == 40 and zmq.curve_public(key.encode()):
            return key
    except zmq.ZMQError:
        pass
    raise UserError(f"{path} is not a key from `python -m launch keys`.")


def fingerprint(key: str) -> str:
    """Enough of a hash for people to compare keys by."""
    return hashlib.sha256(key.encode()).hexdigest()[:8]


def _address(name: str, setting: Setting) -> Address:
    match = re.fullmatch(r"([\w.-]+)(?::(\d{1,5}))?", str(setting.value or ""))
    if not match or not 0 < (port := int(match[2] or DEFAULT_PORT)) <= _HIGHEST_PORT:
        raise UserError(
            f"{setting.origin}: host '{name}' needs an address such as 192.168.1.7 or "
            f"192.168.1.7:{DEFAULT_PORT}, not {setting.value!r}."
        )
    return Address(match[1], port)
