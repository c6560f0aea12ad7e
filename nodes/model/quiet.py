"""Keeping native libraries' start-up chatter off the terminal."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

STDERR = 2
_ONE_THREAD = threading.RLock()  # Overlapping uses could restore the null device for good.


@contextmanager
def quiet() -> Iterator[None]:
    """Discard standard error for a while. TensorFlow and LiteRT write to it before any setting applies."""
    with _ONE_THREAD, Path(os.devnull).open("wb") as nowhere:
        sys.stderr.flush()
        original = os.dup(STDERR)
        try:
            os.dup2(nowhere.fileno(), STDERR)
            yield
        finally:
            sys.stderr.flush()
            os.dup2(original, STDERR)
            os.close(original)
