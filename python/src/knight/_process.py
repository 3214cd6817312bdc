"""Runs `knight serve` on loopback, for no longer than this process lives."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO
from weakref import WeakSet

from knight._binary import Program, find_binary
from knight._errors import KnightError

# Settings of a server that others reach. They would lock the owner out, or clash over a port.
RESERVED = {
    "cors_origin",
    "listen",
    "log_format",
    "metrics_listen",
    "tls_cert",
    "tls_client_ca",
    "tls_key",
    "token_file",
}

# The shell's input is a lifeline: it closes however this process ends, even by SIGKILL.
_SUPERVISOR = """
"$@" &
exec 2>/dev/null  # So that the log ends as soon as the server does.
trap '' HUP INT TERM
read -r _
kill -KILL $!  # It has nothing to save, and nobody left to answer.
wait
kill -KILL 0  # Whatever a wrapper script started.
"""
# Lets through the line that names the port, at any level. No other line has this field.
_LISTENING_LINE = "knight_service::server[{instructions}]=info"

_lifelines: WeakSet[IO[bytes]] = WeakSet()


def _drop_lifelines() -> None:
    """A forked worker that held them would keep its parent's servers alive."""
    for lifeline in list(_lifelines):
        lifeline.close()


if os.name == "posix":
    os.register_at_fork(after_in_child=_drop_lifelines)


@contextmanager
def private_server(
    binary: Program | None, flags: list[str], variables: Mapping[str, str]
) -> Iterator[str]:
    """Yields the address of a new server, whose log joins this process's standard error.

    It sees no KNIGHT_* variables but `variables`.
    """
    if os.name != "posix":
        raise KnightError("a private server needs a POSIX shell; run `knight serve` yourself")
    program = find_binary(binary)
    serve = [program, "serve", "--listen=127.0.0.1:0", "--log-format=json", *flags]
    shell = subprocess.Popen(
        ["/bin/sh", "-c", _SUPERVISOR, "sh", *serve],
        # Unbuffered pipes have no lock for a fork or the interpreter's exit to find held.
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=_environment(variables),
        # Out of reach of Ctrl-C, which goes to a whole process group.
        start_new_session=True,
    )
    assert shell.stdin is not None
    assert shell.stderr is not None
    _lifelines.add(shell.stdin)
    copier = threading.Thread(target=_copy_log, args=(shell.stderr,), daemon=True)
    try:
        address = _address(program, shell.stderr)
        copier.start()
        yield address
    finally:
        # If someone has killed the shell alone, its job is left to do.
        if shell.poll() == -signal.SIGKILL:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
        shell.stdin.close()
        shell.wait()
        if copier.ident is None:
            shell.stderr.close()
        # The garbage collector may run this on any thread.
        elif copier is not threading.current_thread():
            copier.join()


def _environment(variables: Mapping[str, str]) -> dict[str, str]:
    others = {name: value for name, value in os.environ.items() if not name.startswith("KNIGHT_")}
    level = variables.get("KNIGHT_LOG_LEVEL") or "info"
    return {**others, **variables, "KNIGHT_LOG_LEVEL": f"{level},{_LISTENING_LINE}"}


def _address(program: str, log: IO[bytes]) -> str:
    seen = ""
    for line in _lines(log):
        if line.startswith("{") and (event := json.loads(line)).get("message") == "listening":
            _show(seen)
            return str(event["address"])
        seen += line
    raise KnightError(f"{program} stopped before it listened: {seen.strip()}")


def _copy_log(log: IO[bytes]) -> None:
    with log:
        for line in _lines(log):
            _show(line)


def _lines(log: IO[bytes]) -> Iterator[str]:
    return (line.decode(errors="replace") for line in log)


def _show(text: str) -> None:
    # Were the log no longer read, the server would block on it.
    with suppress(OSError, ValueError):
        if text and sys.stderr:
            sys.stderr.write(text)
