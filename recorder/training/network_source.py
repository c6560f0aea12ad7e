"""Finding the function that builds a recipe's network. Its file is read but not run, so this is quick."""

import ast
import symtable
from collections.abc import Collection
from pathlib import Path

from msgs.errors import UserError, suggest
from msgs.paths import user_path

SHIPPED_NETWORKS = dict.fromkeys(("compact", "pilotnet", "lenet", "comma"), "networks") | {"vgg16": "vgg"}


def locate_network(name: str, options: Collection[str]) -> tuple[str, str]:
    """The module or file, and the function in it, once that is known to take these options."""
    if name in SHIPPED_NETWORKS:
        module = SHIPPED_NETWORKS[name]
        _check(Path(__file__).with_stem(module), name, options)
        return f"{__package__}.{module}", name
    source, _, function = name.rpartition(":")
    if not source.endswith(".py"):
        raise UserError(
            f"There is no network '{name}'; your own is FILE.py:FUNCTION. {suggest(name, SHIPPED_NETWORKS)}"
        )
    if not (file := user_path(source)).is_file():
        raise UserError(f"The network's file {file} does not exist.")
    _check(file, function, options)
    return str(file.absolute()), function


def _check(file: Path, function: str, options: Collection[str]) -> None:
    try:
        tree = ast.parse(file.read_bytes())
        names = symtable.symtable(ast.unparse(tree), str(file), "exec").get_identifiers()
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{file} is not valid Python: {str(error).replace('<unknown>, ', '')}.") from error
    defined = {line.name: line for line in tree.body if isinstance(line, ast.FunctionDef)}
    imports_all = any(isinstance(part, ast.alias) and part.name == "*" for part in ast.walk(tree))
    if function not in names and not imports_all:
        raise UserError(f"{file} has no function '{function}'. {suggest(function, defined)}")
    # Of one that is imported, decorated or takes any option, only a call can tell.
    if (found := defined.get(function)) and not found.decorator_list and not found.args.kwarg:
        taken = [part.arg for part in [*found.args.posonlyargs, *found.args.args][1:] + found.args.kwonlyargs]
        for option in options:
            if option not in taken:
                raise UserError(
                    f"The network '{function}' has no option '{option}'. {suggest(option, taken)}"
                )
