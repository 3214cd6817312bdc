"""TLS, tokens and deadlines."""

import subprocess

import grpc
import pytest

import knight
from processes import Server


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """A directory with an authority, and a server and a client certificate that it signed."""
    directory = tmp_path_factory.mktemp("keys")
    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE"
    signed += " -addext subjectAltName=IP:127.0.0.1"
    for name, extra in [("ca", ""), ("server", signed), ("client", signed)]:
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        command += f" -subj /CN={name} -keyout {name}.key -out {name}.pem {extra}"
        subprocess.run(command.split(), cwd=directory, check=True, capture_output=True)
    return directory


def tls_server(keys, *flags):
    return Server(f"--tls-cert={keys}/server.pem", f"--tls-key={keys}/server.key", *flags)


def ask(server, **options):
    with knight.Client(server.address, retry_for=0, **options) as client:
        return client.survival(3, 2, 0, 0)


def test_tls_checks_the_server(keys):
    with tls_server(keys) as server:
        assert ask(server, tls=knight.Tls(ca=keys / "ca.pem")) == 0.0625
        with pytest.raises(knight.CallError, match="CERTIFICATE_VERIFY_FAILED"):
            ask(server, tls=knight.Tls())


def test_mutual_tls_identifies_the_client(keys):
    tls = knight.Tls(ca=keys / "ca.pem", cert=keys / "client.pem", key=keys / "client.key")
    with tls_server(keys, f"--tls-client-ca={keys}/ca.pem") as server:
        assert ask(server, tls=tls) == 0.0625
        with pytest.raises(knight.CallError, match="UNAVAILABLE"):
            ask(server, tls=knight.Tls(ca=keys / "ca.pem"))


def test_wrong_tls_files_are_named(keys):
    with pytest.raises(ValueError, match=r"ca\.key holds no PEM certificate"):
        knight.Tls(ca=keys / "ca.key")
    with pytest.raises(ValueError, match="both cert and key"):
        knight.Tls(cert=keys / "client.pem")


def test_tokens(tmp_path):
    (tmp_path / "tokens").write_text("right\n")
    with Server(f"--token-file={tmp_path}/tokens") as server:
        assert ask(server, token="right") == 0.0625
        with knight.Client(server.address, token="right") as client:
            assert client.exact_survival(3, 2, 0, 0) == 0.0625
        for token in ["wrong", None]:
            with pytest.raises(knight.CallError) as raised:
                ask(server, token=token)
            assert raised.value.code == grpc.StatusCode.UNAUTHENTICATED


def test_a_deadline_ends_a_long_build(server):
    with (
        knight.Client(server.address, timeout=0.02) as client,
        pytest.raises(knight.CallError) as raised,
    ):
        client.survival(4000, 8000, 0, 0)
    assert raised.value.code == grpc.StatusCode.DEADLINE_EXCEEDED
