"""TLS settings."""

from os import PathLike
from pathlib import Path

import grpc

_File = str | PathLike[str]


class Tls:
    """Connect over TLS. The PEM files are read at once, so Spark executors need no copy.

    Args:
        ca: The authority that signed the server's certificate; by default, the public ones.
        cert: This client's certificate, for mutual TLS.
        key: The private key of `cert`.
    """

    def __init__(
        self, *, ca: _File | None = None, cert: _File | None = None, key: _File | None = None
    ) -> None:
        if (cert is None) != (key is None):
            raise ValueError("mutual TLS needs both cert and key")
        self._ca = _read_pem(ca, "CERTIFICATE")
        self._cert = _read_pem(cert, "CERTIFICATE")
        self._key = _read_pem(key, "PRIVATE KEY")

    def _credentials(self) -> grpc.ChannelCredentials:
        return grpc.ssl_channel_credentials(self._ca, self._key, self._cert)


def _read_pem(path: _File | None, label: str) -> bytes | None:
    if path is None:
        return None
    pem = Path(path).read_bytes()
    # gRPC would report a wrong file only as a failure to connect.
    if f"{label}-----".encode() not in pem:
        raise ValueError(f"{path} holds no PEM {label.lower()}")
    return pem
