"""Runs every `console` example in the README and the manual, and compares what it prints.

Run it from the repository's root, with `knight` and `grpcurl` on the PATH.
"""

import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

NUMBER = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?)")


def examples(page: Path) -> Iterator[tuple[str, str]]:
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.S | re.M):
        for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, _, output = example.partition("\n")
            yield command, output


def agree(shown: str, printed: str) -> bool:
    """Layout may differ, and so may the last bits of a decimal on another CPU."""
    left, right = (NUMBER.split("".join(text.split())) for text in (shown, printed))
    return left[::2] == right[::2] and all(
        a == b or (float(a) != 0 and math.isclose(float(a), float(b), rel_tol=1e-13))
        for a, b in zip(left[1::2], right[1::2], strict=True)
    )


def check(address: str, directory: str) -> bool:
    results = []
    for page in [Path("README.md"), *sorted(Path("docs").glob("*.md"))]:
        for command, shown in examples(page):
            run = subprocess.run(
                command.replace("localhost:50051", address),
                shell=True,
                cwd=directory,
                text=True,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            results.append(run.returncode == 0 and agree(shown, run.stdout))
            if not results[-1]:
                print(f"FAILED {page}: {command}\n{run.stdout}")
    print(f"{sum(results)} of {len(results)} examples passed")
    return bool(results) and all(results)


def main() -> int:
    serve = ["knight", "serve", "--listen", "127.0.0.1:0"]
    with (
        tempfile.TemporaryDirectory() as directory,
        subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server,
    ):
        try:
            address = server.stderr and re.search(r"127\.0\.0\.1:\d+", server.stderr.readline())
            assert address, "the server did not start"
            Path(directory, "examples").symlink_to(Path("examples").resolve())
            return 0 if check(address[0], directory) else 1
        finally:
            server.terminate()


if __name__ == "__main__":
    sys.exit(main())
