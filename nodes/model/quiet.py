"""Keeping native libraries' start-up chatter off the terminal."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

STDERR = 2


@contextmanager
def quiet() -> Iterator[None]:
    """Discard standard error for a while. TensorFlow and LiteRT write some lines before any setting applies."""
    sys.stderr.flush()
    original = os.dup(STDERR)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), STDERR)
        yield
    finally:
        sys.stderr.flush()
        os.dup2(original, STDERR)
        os.close(original)
