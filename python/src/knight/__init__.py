"""A client for knight-service: will a knight that moves at random stay on the board?

>>> with knight.local() as client:
...     client.survival(3, 2, 0, 0)
0.0625
"""

from knight._client import Client
from knight._errors import BatchError, CallError, KnightError, QueryError
from knight._game import Rules
from knight._local import local
from knight._region import Region
from knight._tls import Tls

__all__ = [
    "BatchError",
    "CallError",
    "Client",
    "KnightError",
    "QueryError",
    "Region",
    "Rules",
    "Tls",
    "local",
]
