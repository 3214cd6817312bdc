"""Joins the chunks of GetTables and GetDistribution into 2-D arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knight._exact import fraction
from knight._transport import Attempt, Transport
from knight.v1 import knight_pb2 as pb

_Request = pb.TableRequest | pb.DistributionRequest


def tables(transport: Transport, request: pb.TableRequest) -> Iterator[NDArray[Any]]:
    _check_form(request)

    def resume(attempt: Attempt, done: int) -> Iterator[NDArray[Any]]:
        rest = pb.TableRequest()
        rest.CopyFrom(request)
        if done:
            rest.k += done
        return _join(attempt.stream(attempt.stub.GetTables, rest), request)

    # A range that runs backwards is sent all the same, for the server to refuse.
    count = max(1, request.last_k - request.k + 1) if request.HasField("last_k") else 1
    return transport.fetch(count, resume, _numbers(request))


def distribution(transport: Transport, request: pb.DistributionRequest) -> NDArray[Any]:
    _check_form(request)

    def resume(attempt: Attempt, _done: int) -> Iterator[NDArray[Any]]:
        return _join(attempt.stream(attempt.stub.GetDistribution, request), request)

    (table,) = transport.fetch(1, resume, _numbers(request))
    return table


def _check_form(request: _Request) -> None:
    if request.with_log and request.exact:
        raise ValueError("choose log or exact: a logarithm is not a fraction")


def _numbers(request: _Request) -> dict[str, int]:
    given = {field.name: value for field, value in request.ListFields() if type(value) is int}
    given.pop("quantity", None)
    return {"n": request.n} | given


def _join(chunks: Iterator[pb.TableChunk], request: _Request) -> Iterator[NDArray[Any]]:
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


def _values(chunk: pb.TableChunk, request: _Request) -> NDArray[Any]:
    if request.exact:
        return np.array([fraction(exact) for exact in chunk.exact], object)
    return np.asarray(chunk.log_values if request.with_log else chunk.values, np.float64)
