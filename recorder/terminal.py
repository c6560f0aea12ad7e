"""Tables for the terminal."""

import sys
from collections.abc import Iterable, Sequence


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int) -> None:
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
    Console(width=sys.maxsize).print(table)
