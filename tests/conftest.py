import os
import signal
from pathlib import Path

import pytest

# A background job starts with Ctrl-C ignored, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and worked cases, which is not part of the project."""
    folder = os.environ.get("WILKS_SHARED")
    if not folder:
        pytest.skip("set WILKS_SHARED to the folder that holds data/ and cases/")
    return Path(folder)
