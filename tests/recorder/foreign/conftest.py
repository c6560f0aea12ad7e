import itertools
import sys

import pytest

from recorder.convert import main


@pytest.fixture
def convert(tmp_path, monkeypatch):
    """The command in this process, which spares each test an import of TensorFlow."""
    numbers = itertools.count()

    def run(source, *flags):
        out = tmp_path / f"converted-{next(numbers)}.keras"
        monkeypatch.setattr(sys, "argv", ["convert", str(source), "--out", str(out), *map(str, flags)])
        main()
        return out

    return run
