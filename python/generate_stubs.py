"""Writes `knight.v1` from the proto: `python generate_stubs.py [DIRECTORY]`.

The stubs are committed so that installing the package needs no compiler, and
tests/test_stubs.py fails when they differ from what this writes.
"""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

HERE = Path(__file__).resolve().parent


def generate(directory: Path) -> None:
    plugins = sysconfig.get_path("scripts")
    outputs = [
        f"--{kind}_out={directory}" for kind in ("python", "grpc_python", "mypy", "mypy_grpc")
    ]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={HERE.parent / 'proto'}"]
    subprocess.run(
        [*protoc, *outputs, "knight/v1/knight.proto"],
        env=os.environ | {"PATH": plugins + os.pathsep + os.environ["PATH"]},
        check=True,
    )


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if len(sys.argv) > 1 else HERE / "src")
