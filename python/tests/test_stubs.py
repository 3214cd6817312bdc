"""The committed stubs are what the proto generates."""

import subprocess
import sys

from processes import ROOT


def test_stubs_match_the_proto(tmp_path):
    subprocess.run([sys.executable, ROOT / "python/generate_stubs.py", tmp_path], check=True)

    def stubs(directory):
        return {file.name: file.read_text() for file in directory.glob("knight/v1/knight_pb2*")}

    committed = stubs(ROOT / "python/src")
    assert len(committed) == 4
    assert committed == stubs(tmp_path), "run python/generate_stubs.py and commit the result"
