"""What every command shares: plain errors, and progress that stays off standard output."""

import io
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from msgs import UserError

if TYPE_CHECKING:
    from rich.progress import Progress

INTERRUPTED = 130
_PIPE_CLOSED = 141


def run(main: Callable[[], int | None]) -> NoReturn:
    """Run a command and exit with its status. A user's mistake becomes one sentence."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows cannot spell every file name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = main()
        sys.stdout.flush()
        sys.exit(status)
    except BrokenPipeError:  # As after `| head`. Python would flush, and fail, once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_PIPE_CLOSED)
    except UserError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}.")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def positive(text: str) -> int:
    """An `argparse` type."""
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def note(text: str) -> None:
    """Tell the user something that is not the command's result."""
    print(text, file=sys.stderr, flush=True)


def progress() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
    )
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
