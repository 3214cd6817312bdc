"""Connections, deadlines, and carrying on from where a lost call stopped."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import grpc
from grpc_status import rpc_status

from knight._errors import CallError, QueryError
from knight._tls import Tls
from knight.v1 import knight_pb2 as pb
from knight.v1.knight_pb2_grpc import KnightServiceStub

T = TypeVar("T")

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 1.0
_CHANNEL_OPTIONS = [
    # gRPC's own back-off grows to two minutes, and is by default shared with other channels.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
    # Only a ping tells a long build from a machine that has vanished.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
]


def addresses(servers: str | Sequence[str]) -> list[str]:
    servers = [servers] if isinstance(servers, str) else list(servers)
    if not servers:
        raise ValueError("give at least one server")
    for server in servers:
        if not server or server.startswith(("http://", "https://")):
            raise ValueError(f"give a server as host:port (and tls= for TLS), not {server!r}")
    return servers


@dataclass(frozen=True)
class Settings:
    """The options of `Client`, checked."""

    tls: Tls | None
    token: str | None = field(repr=False)
    timeout: float | None
    retry_for: float

    def __post_init__(self) -> None:
        token = self.token
        if token is not None and not (token and token.isascii() and token.isprintable()):
            raise ValueError("token must be one non-empty line of ASCII, without its line break")
        # gRPC takes a deadline that overflows its clock for one that has passed.
        if self.timeout is not None and not 0 < self.timeout <= 1e9:
            raise ValueError(f"timeout must be None, or above 0 and up to 1e9, not {self.timeout}")
        if not self.retry_for >= 0:
            raise ValueError(f"retry_for must be at least 0, not {self.retry_for}")


@dataclass
class Attempt:
    """One try at a call, on one server."""

    stub: KnightServiceStub
    timeout: float | None
    metadata: tuple[tuple[str, str], ...]
    open_calls: ExitStack = field(default_factory=ExitStack)

    def unary(self, method: Callable[..., T], request: object) -> Iterator[T]:
        yield method(request, timeout=self.timeout, metadata=self.metadata)

    def stream(self, method: Callable[..., Iterator[T]], request: object) -> Iterator[T]:
        call = method(request, timeout=self.timeout, metadata=self.metadata)
        self.open_calls.callback(cast(grpc.Call, call).cancel)
        return call


class Transport:
    """Talks to the first of its servers, and moves to the next when that one fails."""

    def __init__(self, servers: list[str], settings: Settings) -> None:
        self._servers = servers
        self._channels = [_open_channel(server, settings.tls) for server in servers]
        self._stubs = [KnightServiceStub(channel) for channel in self._channels]
        self._metadata = (("authorization", f"Bearer {settings.token}"),) if settings.token else ()
        self._timeout = settings.timeout
        self._retry_for = settings.retry_for
        self._preferred = 0

    def close(self) -> None:
        for channel in self._channels:
            channel.close()

    def fetch(
        self,
        count: int,
        resume: Callable[[Attempt, int], Iterator[T]],
        query: dict[str, int] | None = None,
    ) -> Iterator[T]:
        """Yields `count` results, each once, over as many attempts as that takes.

        `resume(attempt, done)` asks for all but the first `done`. A refusal names `query`.
        """
        deadline = time.monotonic() + (self._timeout or float("inf"))
        current = self._preferred
        done = 0
        pauses = self._pauses()
        while done < count:
            left = None if self._timeout is None else deadline - time.monotonic()
            attempt = Attempt(self._stubs[current], left, self._metadata)
            try:
                with attempt.open_calls:
                    for result in resume(attempt, done):
                        done += 1
                        pauses = self._pauses()
                        self._preferred = current
                        yield result
            except grpc.RpcError as error:
                # Once the last result is in, how the stream ends makes no difference.
                if done < count:
                    self._wait_or_raise(error, self._servers[current], pauses, deadline, query)
                    current = (current + 1) % len(self._servers)
            else:
                if done < count:
                    message = f"the stream ended after {done} of {count} replies"
                    raise CallError(grpc.StatusCode.DATA_LOSS, message, self._servers[current])

    def _pauses(self) -> Iterator[float]:
        """The waits between attempts: only after every server has had its turn."""
        left, pause = self._retry_for, _FIRST_PAUSE
        while True:
            yield from [0.0] * (len(self._servers) - 1)
            if left <= 0:
                return
            wait = min(left, random.uniform(pause / 2, pause))
            yield wait
            left, pause = left - wait, min(2 * pause, _LONGEST_PAUSE)

    def _wait_or_raise(
        self,
        error: grpc.RpcError,
        server: str,
        pauses: Iterator[float],
        deadline: float,
        query: dict[str, int] | None,
    ) -> None:
        if refusal := _refusal(error):
            raise QueryError._from_proto(refusal, query or {}) from None
        code, message = error.code(), error.details() or ""
        if _is_transient(code, message) and (pause := next(pauses, None)) is not None:
            time.sleep(max(0, min(pause, deadline - time.monotonic())))
            if time.monotonic() < deadline:
                return
        if time.monotonic() >= deadline:
            code = grpc.StatusCode.DEADLINE_EXCEEDED
            message = f"not finished within {self._timeout} s: {message}"
        raise CallError(code, message, server) from None


def _open_channel(server: str, tls: Tls | None) -> grpc.Channel:
    if tls is None:
        return grpc.insecure_channel(server, _CHANNEL_OPTIONS)
    return grpc.secure_channel(server, tls._credentials(), _CHANNEL_OPTIONS)


def _is_transient(code: grpc.StatusCode, message: str) -> bool:
    if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED):
        return True
    # A proxy that loses its replica resets the stream. gRPC reports that under several codes,
    # and only the text tells it from a status that the server sent.
    return "RST_STREAM" in message or "Stream removed" in message


def _refusal(error: Any) -> pb.QueryError | None:
    status = rpc_status.from_call(error)
    refusal = pb.QueryError()
    if status is not None and any(detail.Unpack(refusal) for detail in status.details):
        return refusal
    return None
