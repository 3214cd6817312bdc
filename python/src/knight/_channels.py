"""Reads the addresses of servers, and opens a channel to each."""

import ipaddress
from collections.abc import Sequence
from urllib.parse import urlsplit

import grpc

from knight._tls import Tls

_OPTIONS = [
    # gRPC's own back-off grows to two minutes, and is by default shared with other channels.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
    # Only a ping tells a long build from a machine that has vanished.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
]


def addresses(servers: str | Sequence[str]) -> list[str]:
    targets = [servers] if isinstance(servers, str) else servers
    found = [address for target in targets for address in _split(target)]
    if not found:
        raise ValueError("give at least one server")
    for address in found:
        if not address or address.startswith(("http://", "https://")):
            raise ValueError(f"give a server as host:port (and tls= for TLS), not {address!r}")
    return found


def open_channel(address: str, tls: Tls | None) -> grpc.Channel:
    # A proxy's loopback is not this machine's.
    options = [*_OPTIONS, ("grpc.enable_http_proxy", int(not _is_loopback(address)))]
    if tls is None:
        return grpc.insecure_channel(address, options)
    return grpc.secure_channel(address, tls._credentials(), options)


def _split(target: str) -> list[str]:
    # gRPC would send the whole list as the host's name, which servers and certificates refuse.
    if target.startswith(("ipv4:", "ipv6:")):
        return target.partition(":")[2].lstrip("/").split(",")
    return [target]


def _is_loopback(address: str) -> bool:
    host_and_port = address.removeprefix("dns:").rpartition("/")[2]
    try:
        host = (urlsplit(f"//{host_and_port}").hostname or "").removesuffix(".")
        if host == "localhost" or host.endswith(".localhost"):
            return True
        ip = ipaddress.ip_address(host)
    except ValueError:
        return False
    if isinstance(ip, ipaddress.IPv6Address):
        ip = ip.ipv4_mapped or ip
    return ip.is_loopback or ip.is_unspecified
