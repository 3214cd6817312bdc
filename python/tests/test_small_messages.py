"""Python sends each query in an HTTP/2 frame of its own, which servers can take for a flood."""

import os
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

import reference
from knight.v1 import knight_pb2 as pb
from knight.v1.knight_pb2_grpc import KnightServiceStub
from processes import Server
from reference import assert_close

QUERIES = 50_000
SHARED_QUERIES = int(os.environ.get("KNIGHT_SHARED_QUERIES", QUERIES))
# With a drift the server must step through every move, which is slow.
DRIFTING = pb.Rules(moves=[{"row": r, "column": c} for r, c in [(-1, 0), (0, -1), (1, 2)]])


def ask_behind_a_slow_query(stub, count):
    def queries():
        yield pb.Query(id="slow", n=1500, k=2000, row=0, column=0, rules=DRIFTING)
        for i in range(count):
            yield pb.Query(id=str(i), n=8, k=5, row=i // 8 % 8, column=i % 8)

    ids, values = zip(*((answer.id, answer.value) for answer in stub.Solve(queries())), strict=True)
    assert ids == ("slow", *map(str, range(count)))
    assert 0 < values[0] < 1
    table = reference.survival(8, 5).astype(float).ravel()
    assert_close(values[1:], [table[i % 64] for i in range(count)])


@pytest.mark.parametrize(("streams", "count"), [(1, QUERIES), (32, SHARED_QUERIES)])
def test_every_query_behind_a_slow_one_is_answered(streams, count):
    with (
        Server() as server,
        grpc.insecure_channel(server.address) as channel,
        ThreadPoolExecutor(streams) as pool,
    ):
        stub = KnightServiceStub(channel)
        for stream in [pool.submit(ask_behind_a_slow_query, stub, count) for _ in range(streams)]:
            stream.result()
