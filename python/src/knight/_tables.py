"""Joins the chunks of GetTables and GetDistribution into 2-D arrays."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knight._codec import Reply
from knight._exact import fraction
from knight._support import newer_features
from knight._transport import Attempt, Transport
from knight.v1 import knight_pb2 as pb

_Request = pb.TableRequest | pb.DistributionRequest


def tables(transport: Transport, request: _Request) -> Iterator[NDArray[Any]]:
    check_form(request)

    def resume(attempt: Attempt, done: int) -> Iterator[NDArray[Any]]:
        rest = copy.deepcopy(request)
        if done:
            rest.k += done
        stub = attempt.stub
        method = stub.get_tables if isinstance(rest, pb.TableRequest) else stub.get_distribution
        return _join(attempt.stream(method, rest), request)

    # A range that runs backwards is sent all the same, for the server to refuse.
    count = max(1, request.last_k - request.k + 1) if request.HasField("last_k") else 1
    return transport.fetch(count, resume, newer_features(request), numbers(request))


def table(transport: Transport, request: _Request) -> NDArray[Any]:
    (only,) = tables(transport, request)
    return only


def check_form(request: _Request) -> None:
    if request.with_log and request.exact:
        raise ValueError("choose log or exact: a logarithm is not a fraction")


def numbers(request: _Request) -> dict[str, int]:
    """What a QueryError shows of the request."""
    given = {field.name: value for field, value in request.ListFields() if type(value) is int}
    given.pop("quantity", None)
    return {"n": request.n} | given


def _join(chunks: Iterator[Reply[pb.TableChunk]], request: _Request) -> Iterator[NDArray[Any]]:
    height, width = _shape(request)
    table = None
    filled = 0
    for chunk in chunks:
        # Allocated only now, when the server has accepted the size.
        if table is None:
            table = np.empty(height * width, object if request.exact else np.float64)
        values = _values(chunk, request)
        table[filled : filled + len(values)] = values
        filled += len(values)
        if filled == table.size:
            yield table.reshape(height, width)
            table, filled = None, 0


def _shape(request: _Request) -> tuple[int, int]:
    if request.HasField("region"):
        return request.region.height, request.region.width
    return request.n, request.rules.width or request.n


def _values(chunk: Reply[pb.TableChunk], request: _Request) -> NDArray[Any]:
    if request.exact:
        return np.array([fraction(exact) for exact in chunk.rest.exact], object)
    return chunk.log_values if request.with_log else chunk.values
