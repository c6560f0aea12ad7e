"""Paths as users type them."""

import os
import tempfile
from pathlib import Path

from msgs.errors import UserError


def user_path(text: str | Path) -> Path:
    """With `~` expanded. A slip such as `~models` stays as it is, where `Path.expanduser` would raise."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def make_writable_folder(folder: Path, complaint: str) -> None:
    """Find out now, and not after the work, whether files can be made there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UserError(f"{complaint} {folder}: {error.strerror}.") from error
