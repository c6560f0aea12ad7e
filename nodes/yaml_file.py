"""Reading the YAML files that users write: graphs, recipes and tracks."""

from pathlib import Path
from typing import Any

import yaml

from msgs import UserError

MAX_BYTES = 256 << 10
MAX_DEPTH = 20


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(problem=f"'{name}' is given twice", problem_mark=key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


def parse_yaml(text: str | bytes, where: object) -> Any:
    """Plain data from YAML. Aliases are refused, because a few lines of them can unfold into gigabytes."""
    try:
        depth = 0
        for event in yaml.parse(text, _Loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise UserError(f"{where} is nested more than {MAX_DEPTH} levels deep.")
            if isinstance(event, yaml.AliasEvent):
                raise UserError(f"{where} uses the alias *{event.anchor}; write the value out.")
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        advice = (
            ' Inside braces or brackets, write "${name}" in quotes.'
            if "got '{'" in str(error.problem)
            else ""
        )
        raise UserError(f"{where}{line}: {error.problem}.{advice}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{where} is not YAML text: {str(error).splitlines()[0]}.") from error


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML file."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_BYTES >> 10} kB.")
    content = parse_yaml(path.read_bytes(), path)
    if not isinstance(content, dict):
        raise UserError(f"{path} must hold 'key: value' lines.")
    return content
