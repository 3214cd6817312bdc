"""A stock gRPC client, with no retries of its own, while a replica stops."""

import signal

import grpc

from knight.v1 import knight_pb2 as pb
from knight.v1.knight_pb2_grpc import KnightServiceStub
from processes import PATIENCE, Server, wait_until

QUERY = pb.Query(n=3, k=2, row=0, column=0)
ROUND_ROBIN = [
    ("grpc.lb_policy_name", "round_robin"),
    # By default this is the whole list of addresses, which is not a host's name.
    ("grpc.default_authority", "localhost"),
    # A fixed window, so that the unread stream really does block.
    ("grpc.http2.bdp_probe", 0),
]


def test_round_robin_loses_no_call_while_an_unread_stream_holds_up_a_replica():
    flags = [f"--shutdown-grace={PATIENCE}s"]
    with (
        Server(*flags, metrics="127.0.0.1:0") as a,
        Server(*flags, metrics="127.0.0.1:0") as b,
        grpc.insecure_channel(f"ipv4:{a.address},{b.address}", ROUND_ROBIN) as channel,
    ):
        stub = KnightServiceStub(channel)

        def ask():
            return stub.SolveOne(QUERY, timeout=PATIENCE).value

        wait_until(lambda: ask() and a.info().queries and b.info().queries, "both to be in use")
        unread = stub.GetTables(pb.TableRequest(n=300, k=0, last_k=99), timeout=PATIENCE)
        values = len(next(unread).values)
        wait_until(lambda: a.open_streams() + b.open_streams() == 1, "only that call to be open")
        stopping = a if a.open_streams() else b

        stopping.send_signal(signal.SIGTERM)
        during = []
        while stopping.get("/healthz")[0] == 200:
            during.append(ask())
        during += [ask() for _ in range(30)]

        assert set(during) == {0.0625}
        assert values + sum(len(chunk.values) for chunk in unread) == 100 * 300 * 300
        assert stopping.wait() == 0
