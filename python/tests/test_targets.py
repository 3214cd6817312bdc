"""The ways to name a server, and which of them go through the environment's proxy."""

import pytest

import knight
from stand_ins import tcp_server


def test_a_list_of_ip_addresses(nobody, server):
    with knight.Client(f"ipv4:{nobody},{server.address}", retry_for=0) as client:
        assert client.survival(3, 2, 0, 0) == 0.0625


@pytest.fixture(params=["grpc_proxy", "https_proxy", "http_proxy"])
def proxy_requests(request, monkeypatch):
    """The first line of each request to a proxy that the environment names, and that refuses."""
    requests = []

    def refuse(connection):
        with connection.makefile() as lines:
            requests.append(lines.readline())
        connection.sendall(b"HTTP/1.0 403 Forbidden\r\n\r\n")

    for name in ["grpc_proxy", "https_proxy", "http_proxy", "no_grpc_proxy", "no_proxy"]:
        monkeypatch.delenv(name, raising=False)
    with tcp_server(refuse) as address:
        monkeypatch.setenv(request.param, f"http://{address}")
        yield requests


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "dns:///localhost", "ipv4:127.0.0.1", "[::ffff:127.0.0.1]"]
)
def test_loopback_bypasses_the_proxy(server, proxy_requests, host):
    port = server.address.split(":")[1]
    with knight.Client(f"{host}:{port}", retry_for=0) as client:
        assert client.survival(3, 2, 0, 0) == 0.0625
    assert proxy_requests == []


def test_other_hosts_go_through_the_proxy(proxy_requests):
    with (
        knight.Client("localhost.invalid:50051", retry_for=0) as client,
        pytest.raises(knight.CallError),
    ):
        client.info()
    assert proxy_requests[0].startswith("CONNECT localhost.invalid:50051 ")
