import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))


@pytest.fixture
def site():
    return os.environ["QAGPT_BASE_URL"].rstrip("/")
