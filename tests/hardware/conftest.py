from contextlib import ExitStack

import pytest
from hardware.devices.benches import Bench


@pytest.fixture
def make_bench(tmp_path, monkeypatch):
    with ExitStack() as benches:
        yield lambda driver: benches.enter_context(Bench(driver, tmp_path, monkeypatch))
