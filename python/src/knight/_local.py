"""A client that owns its server."""

import weakref
from contextlib import ExitStack

from knight._binary import Program
from knight._client import Client
from knight._integers import Whole
from knight._process import RESERVED, private_server


def local(
    *, binary: Program | None = None, timeout: float | None = None, **settings: str | Whole
) -> Client:
    """Starts a private server on loopback, and returns a client whose `close` stops it.

    The server also stops when this process ends, however it ends. It ignores KNIGHT_* variables.

    Args:
        binary: The `knight` program; by default the knight-server wheel's, or the one on the PATH.
        timeout: As for `Client`.
        settings: Flags of `knight serve`, such as `threads=2` or `memory_limit="4GiB"`.
    """
    if reserved := sorted(settings.keys() & RESERVED):
        raise ValueError(f"a private server takes no {reserved[0]}; run `knight serve` for that")
    variables = {"KNIGHT_LOG_LEVEL": str(settings.pop("log_level", "warn"))}
    flags = [_flag(name, value) for name, value in settings.items()]
    with ExitStack() as server:
        address = server.enter_context(private_server(binary, flags, variables))
        return _LocalClient(address, timeout, server)


def _flag(name: str, value: str | Whole) -> str:
    if not isinstance(value, str | int) and float(value).is_integer():
        value = int(value)
    return f"--{name.replace('_', '-')}={value}"


class _LocalClient(Client):
    def __init__(self, address: str, timeout: float | None, server: ExitStack) -> None:
        super().__init__(address, timeout=timeout)
        # Tied to the transport, which an iterator of tables may hold after the client is gone.
        self._stop_server = weakref.finalize(self._transport, server.pop_all().close)

    def close(self) -> None:
        """Closes the connection and stops the server."""
        super().close()
        self._stop_server()
