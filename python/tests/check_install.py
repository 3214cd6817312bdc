"""Run with the Python of a fresh install: the package is whole, and works without its extras."""

import sys
from importlib.resources import files

import knight
from processes import Server

package = files("knight")
assert str(package).startswith(sys.prefix), f"{package} is not the installed copy"
assert (package / "py.typed").is_file()
assert (package / "v1/knight_pb2.pyi").is_file()

with Server() as server, knight.Client(server.address) as client:
    assert client.survival(3, [0, 1, 2], 0, 0).tolist() == [1, 0.25, 0.0625]
    assert client.survival_table(3, 2)[0, 0] == client.exact_survival(3, 2, 0, 0)
print(f"{package} works")
