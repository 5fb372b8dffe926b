import os

import pytest

from tests.loopback import Loopback


@pytest.fixture(autouse=True)
def no_proxy_variables(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def provider():
    with Loopback() as loopback:
        yield loopback
