"""A command's results on standard output."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO


def reserve_stdout() -> TextIO:
    """Standard output, for results alone. What users' nodes or libraries print now goes to standard error."""
    sys.stdout.flush()
    results = os.fdopen(os.dup(1), "w", 1, sys.stdout.encoding, "backslashreplace")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return results


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int, file: TextIO
) -> None:
    """Figures are right-aligned after the first `text_columns`. No cell is cut short or read as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(Text(heading), justify="left" if index < text_columns else "right")
    for row in rows:
        table.add_row(*map(Text, row))
    Console(file=file, width=sys.maxsize).print(table)
