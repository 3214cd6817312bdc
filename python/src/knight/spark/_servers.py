"""The servers of a job: checked on the driver, and reached from each task."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager

from pyspark import TaskContext

from knight._binary import Program
from knight._channels import addresses
from knight._process import RESERVED, private_server
from knight._transport import Settings, Transport

_NOT_INHERITED = {f"KNIGHT_{setting.upper()}" for setting in RESERVED}


class Servers:
    """Either listed ones, or one that each task starts from `binary`."""

    def __init__(
        self, listed: str | Sequence[str] | None, binary: Program | None, settings: Settings
    ) -> None:
        if (listed is None) == (binary is None):
            raise ValueError("give either servers or binary")
        if binary is not None and (settings.tls is not None or settings.token is not None):
            raise ValueError("tls and token apply to servers, not to binary")
        self._addresses = [] if listed is None else addresses(listed)
        self._binary = binary
        self._settings = settings
        self.count = max(1, len(self._addresses))

    @contextmanager
    def connect(self) -> Iterator[list[Transport]]:
        """A transport for each server, which prefers that one."""
        with ExitStack() as stack:
            servers = self._addresses or [stack.enter_context(self._start())]
            # Every task falls back in the same order, so a dead server's groups stay together.
            yield [
                stack.enter_context(closing(Transport(servers[i:] + servers[:i], self._settings)))
                for i in range(len(servers))
            ]

    def _start(self) -> AbstractContextManager[str]:
        context = TaskContext.get()
        threads = max(1, int(context.cpus())) if context else 1
        # An executor's variables are how a job sets its servers' limits.
        variables = {
            name: value
            for name, value in os.environ.items()
            if name.startswith("KNIGHT_") and name not in _NOT_INHERITED
        }
        return private_server(self._binary, [f"--threads={threads}"], variables)
