"""A node's parameters are its annotated class attributes. This reads and checks them."""

import copy
import math
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import msgspec

from msgs.errors import UserError, suggest

REQUIRED = msgspec.NODEFAULT


class Parameter(NamedTuple):
    kind: Any
    default: Any

    def mentions(self, wanted: Any) -> bool:
        return any(wanted in (part, typing.get_origin(part)) for part in _parts(self.kind))

    def choices(self) -> list[str]:
        literals = [part for part in _parts(self.kind) if typing.get_origin(part) is Literal]
        return [str(choice) for literal in literals for choice in typing.get_args(literal)]


def declared_parameters(node_class: type) -> dict[str, Parameter]:
    return {
        name: Parameter(kind, getattr(node_class, name, REQUIRED))
        for name, kind in typing.get_type_hints(node_class, include_extras=True).items()
        if typing.get_origin(kind) is not ClassVar and not name.startswith("_")
    }


def check_parameters(node_class: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter's value: the given one, converted to its type, or else the default."""
    declared = declared_parameters(node_class)
    for name in given.keys() - declared.keys():
        raise UserError(f"{node_class.__name__} has no parameter '{name}'. {suggest(name, declared)}")
    return {name: check_parameter(name, parameter, given.get(name)) for name, parameter in declared.items()}


def plain(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters as JSON would give them back."""
    return msgspec.json.decode(msgspec.json.encode(parameters, enc_hook=str))


def check_parameter(name: str, parameter: Parameter, given: Any) -> Any:
    if given is None:
        if parameter.default is REQUIRED:
            raise UserError(f"the parameter '{name}' needs a value.")
        return copy.deepcopy(parameter.default)
    if isinstance(given, str) and (parameter.mentions(list) or parameter.mentions(tuple)):
        given = [item.strip() for item in given.split(",")]
    try:
        value = msgspec.convert(given, parameter.kind, strict=False, dec_hook=_to_path)
    except msgspec.ValidationError as error:
        advice = suggest(given, parameter.choices()) if parameter.choices() else f"{error}."
        raise UserError(f"'{name}' cannot be {given!r}. {advice}") from error
    if isinstance(value, float) and not math.isfinite(value):
        raise UserError(f"'{name}' must be a finite number, not {value}.")
    return value


def _to_path(kind: type, value: Any) -> Path:
    if kind is not Path:
        raise TypeError(f"A graph file cannot give a {kind.__name__}")
    return Path(value)


def _parts(kind: Any) -> list[Any]:
    return [kind, *(part for argument in typing.get_args(kind) for part in _parts(argument))]
