import socket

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


@pytest.fixture
def nobody():
    """An address that refuses connections, held so that nothing else can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
