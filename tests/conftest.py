import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder with `lake-excerpt` and `logs`, which are not ours to ship."""
    if not (folder := os.environ.get("TILLER_TEST_DATA")):
        pytest.skip("set TILLER_TEST_DATA to a folder of real recordings")
    return Path(folder).resolve()
