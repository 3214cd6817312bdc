import pytest

import knight
from processes import Server


@pytest.fixture(scope="session")
def server():
    with Server() as server:
        yield server


@pytest.fixture
def client(server):
    with knight.Client(server.address) as client:
        yield client
