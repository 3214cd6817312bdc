"""A million shuffled classic-range queries: `Client.survival` against one message per query."""

import statistics
import sys
import time
from pathlib import Path

import grpc
import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import knight
import reference
from knight.v1 import knight_pb2 as pb
from knight.v1.knight_pb2_grpc import KnightServiceStub
from processes import Server

QUERIES = 1_000_000
ROUNDS = 3


def one_message_per_query(address, queries):
    """At its best: a single stream that never waits for an answer."""
    rows = zip(*(array.tolist() for array in queries), strict=True)
    messages = (pb.Query(n=n, k=k, row=row, column=column) for n, k, row, column in rows)
    with grpc.insecure_channel(address) as channel:
        return np.array([answer.value for answer in KnightServiceStub(channel).Solve(messages)])


def package(address, queries):
    with knight.Client(address) as client:
        return client.survival(*queries)


def main():
    queries = reference.random_queries(QUERIES)
    expected = reference.lookup(*queries)
    seconds = {one_message_per_query: [], package: []}
    with Server() as server:
        package(server.address, queries)  # Both then find every table cached.
        for _ in range(ROUNDS):
            for method, times in seconds.items():
                start = time.perf_counter()
                answers = method(server.address, queries)
                times.append(time.perf_counter() - start)
                reference.assert_close(answers, expected)

    medians = {method: statistics.median(times) for method, times in seconds.items()}
    for method, median in medians.items():
        print(f"{method.__name__:24}{median:8.3f} s{QUERIES / median:14,.0f} queries/s")
    print(f"ratio {medians[one_message_per_query] / medians[package]:.0f}x")


if __name__ == "__main__":
    main()
