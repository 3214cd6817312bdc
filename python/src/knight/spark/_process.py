"""Runs `knight serve` for as long as one task needs it."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from knight._errors import KnightError

# Stops the server when its standard input closes, which happens even if Spark kills the worker.
# The shell lets go of the log, so that the log ends as soon as the server does.
_UNTIL_INPUT_CLOSES = '"$@" & exec 2>/dev/null; read -r _; kill $!; wait'
# Meant for a server that others reach. They would lock the task out, or clash over a port.
_NOT_INHERITED = {
    "KNIGHT_METRICS_LISTEN",
    "KNIGHT_TLS_CERT",
    "KNIGHT_TLS_CLIENT_CA",
    "KNIGHT_TLS_KEY",
    "KNIGHT_TOKEN_FILE",
}
# Lets through the line that names the port, at any level. No other line has this field.
_LISTENING_LINE = "knight_service::server[{instructions}]=info"


@contextmanager
def local_server(binary: str, threads: int) -> Iterator[str]:
    """Yields the address of a new server on loopback, whose log joins the executor's."""
    program = shutil.which(binary)
    if program is None:
        raise KnightError(f"this executor has no program {binary!r}")
    serve = [program, "serve", "--listen=127.0.0.1:0", "--log-format=json", f"--threads={threads}"]
    with subprocess.Popen(
        ["sh", "-c", _UNTIL_INPUT_CLOSES, "sh", *serve],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=_environment(),
        encoding="utf-8",
        errors="replace",
    ) as shell:
        assert shell.stdin is not None
        assert shell.stderr is not None
        address = _address(binary, shell.stderr)
        copy_log = threading.Thread(target=sys.stderr.writelines, args=(shell.stderr,), daemon=True)
        copy_log.start()
        try:
            yield address
        finally:
            shell.stdin.close()
            copy_log.join()


def _environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    level = inherited.get("KNIGHT_LOG_LEVEL") or "info"
    return inherited | {"KNIGHT_LOG_LEVEL": f"{level},{_LISTENING_LINE}"}


def _address(binary: str, log: Iterable[str]) -> str:
    seen: list[str] = []
    for line in log:
        if line.startswith("{") and (event := json.loads(line)).get("message") == "listening":
            sys.stderr.writelines(seen)
            return str(event["address"])
        seen.append(line)
    raise KnightError(f"{binary} stopped before it listened: {''.join(seen).strip()}")
