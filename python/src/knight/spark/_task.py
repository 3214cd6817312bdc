"""The executor's side: Arrow batches of queries in, the same with answers out."""

import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark import TaskContext

from knight import _batches
from knight._support import newer_features
from knight._transport import Attempt, Settings, Transport
from knight.spark._columns import Columns
from knight.spark._process import local_server
from knight.v1 import knight_pb2 as pb


@dataclass(frozen=True)
class Task:
    """What the driver sends to each partition."""

    servers: list[str]
    binary: str | None
    settings: Settings
    template: pb.QueryBatch
    columns: Columns
    mask_height: int | None

    def run(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        batches = iter(batches)
        # An empty partition is worth no process and no connection.
        if (first := next(batches, None)) is None:
            return
        with ExitStack() as stack:
            servers = self.servers
            if self.binary is not None:
                context = TaskContext.get()
                threads = max(1, int(context.cpus())) if context else 1
                servers = [stack.enter_context(local_server(self.binary, threads))]
            pool = stack.enter_context(ThreadPoolExecutor(len(servers)))
            # Every task falls back in the same order, so a dead server's groups stay together.
            transports = [
                stack.enter_context(closing(Transport(servers[i:] + servers[:i], self.settings)))
                for i in range(len(servers))
            ]
            for batch in itertools.chain([first], batches):
                yield self._answer(batch, transports, pool)

    def _answer(
        self, batch: pa.RecordBatch, transports: list[Transport], pool: ThreadPoolExecutor
    ) -> pa.RecordBatch:
        values, log_values = np.full((2, batch.num_rows), np.nan)
        errors = np.full(batch.num_rows, None, object)
        names = self.columns.query
        numbers = np.stack([batch[name].fill_null(0).to_numpy() for name in names])
        askable = np.ones(batch.num_rows, bool)
        if self.mask_height is not None:
            askable = numbers[names.index("n")] == self.mask_height
            errors[~askable] = f"n must be {self.mask_height}, the height of the rules' mask"
        for name in reversed(names):
            null = batch[name].is_null().to_numpy(zero_copy_only=False)
            errors[null] = f"{name} is null"
            askable &= ~null
        owners = batch["owner"].to_numpy()

        def ask(owner: int, transport: Transport) -> None:
            rows = np.flatnonzero(askable & (owners == owner))
            queries = _batches.Queries(**dict(zip(names, numbers[:, rows], strict=True)))
            answers = _batches.solve(transport, queries, self.template)
            values[rows], log_values[rows] = answers.values, answers.log_values
            if (failed := rows[np.isnan(answers.values)]).size:
                errors[failed] = self._explain(transport, numbers[:, failed])

        list(pool.map(ask, itertools.count(), transports))
        unanswered = np.isnan(values)
        kept = batch.drop_columns([*names, "owner"])
        added = [
            pa.array(values, mask=unanswered),
            pa.array(log_values, mask=unanswered),
            pa.array(errors, pa.string()),
        ]
        return pa.record_batch(
            [*kept.columns, *added], [*kept.schema.names, *self.columns.added.names]
        )

    def _explain(self, transport: Transport, numbers: NDArray[np.int64]) -> NDArray[Any]:
        """Each query's own error: a batch carries only the first message of each kind."""
        distinct, positions = np.unique(numbers.T, axis=0, return_inverse=True)

        def encode(query: list[Any]) -> pb.Query:
            fields = dict(zip(self.columns.query, query, strict=True))
            return pb.Query(quantity=self.template.quantity, rules=self.template.rules, **fields)

        def resume(attempt: Attempt, done: int) -> Iterator[pb.Answer]:
            return attempt.stream(attempt.stub.solve, map(encode, distinct[done:].tolist()))

        messages = [
            answer.error.message or "the server failed on this query once; ask again"
            for answer in transport.fetch(len(distinct), resume, newer_features(self.template))
        ]
        return np.array(messages, object)[positions.ravel()]
