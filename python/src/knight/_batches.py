"""Arrays of queries, answered through SolveBatch."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knight._errors import BatchError, QueryError
from knight._integers import integers
from knight._transport import Attempt, Transport
from knight.v1 import knight_pb2 as pb

# Large enough to hide the cost of a message, small enough that encoding one batch overlaps
# with the server's work on the last.
BATCH_QUERIES = 16_384


class Queries:
    """Named integer arrays, broadcast together and read in row-major order."""

    def __init__(self, **arguments: ArrayLike) -> None:
        arrays = {name: integers(name, values) for name, values in arguments.items()}
        try:
            self.shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
        except ValueError:
            shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
            raise ValueError(f"these shapes do not broadcast together: {shapes}") from None
        self.size = math.prod(self.shape)
        self._arrays = arrays

    def lists(self, start: int, stop: int) -> Mapping[str, Any]:
        """The fields of a QueryBatch for the queries from `start` up to `stop`."""
        return {name: self._list(array, start, stop) for name, array in self._arrays.items()}

    def _list(self, array: NDArray[np.integer[Any]], start: int, stop: int) -> Any:
        if array.size == 1:
            return [array.item()]
        # A slice of `flat` copies only itself, so a broadcast grid is never built in full.
        return np.broadcast_to(array, self.shape).flat[start:stop].tolist()

    def __getitem__(self, position: int) -> dict[str, int]:
        return {name: values[0] for name, values in self.lists(position, position + 1).items()}


@dataclass
class Answers:
    """One value per query, flat, with NaN where it failed."""

    values: NDArray[np.float64]
    log_values: NDArray[np.float64]
    first_failure: tuple[int, pb.QueryError] | None = None


def solve(transport: Transport, queries: Queries, template: pb.QueryBatch) -> Answers:
    """Answers `queries`, with the quantity, rules and `with_log` of `template`."""
    starts = range(0, queries.size, BATCH_QUERIES)

    def encode(start: int) -> pb.QueryBatch:
        batch = pb.QueryBatch(**queries.lists(start, start + BATCH_QUERIES))
        batch.MergeFrom(template)
        return batch

    def resume(attempt: Attempt, done: int) -> Iterator[pb.AnswerBatch]:
        return attempt.stream(attempt.stub.SolveBatch, map(encode, starts[done:]))

    answers = Answers(np.empty(queries.size), np.empty(queries.size if template.with_log else 0))
    for start, reply in zip(starts, transport.fetch(len(starts), resume), strict=True):
        span = slice(start, start + BATCH_QUERIES)
        answers.values[span] = reply.values
        answers.log_values[span] = reply.log_values
        if reply.failures and answers.first_failure is None:
            first = min(reply.failures, key=lambda failure: failure.indices[0])
            answers.first_failure = (start + first.indices[0], first.error)
    return answers


def solve_or_raise(
    transport: Transport, queries: Queries, template: pb.QueryBatch
) -> float | NDArray[np.float64]:
    """Like `solve`, in the shape of the queries: a float for scalars."""
    answers = solve(transport, queries, template)
    values = (answers.log_values if template.with_log else answers.values).reshape(queries.shape)
    if answers.first_failure is None:
        return values if queries.shape else values.item()
    position, failure = answers.first_failure
    error = QueryError._from_proto(failure, queries[position])
    if not queries.shape:
        raise error
    raise BatchError(error, tuple(map(int, np.unravel_index(position, queries.shape))), values)
