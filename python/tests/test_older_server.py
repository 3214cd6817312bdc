"""A server that speaks only the released contract is never sent what it would ignore."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest
from google.protobuf import descriptor_pb2, message_factory

import knight
from knight import Rules
from knight.v1 import knight_pb2 as pb
from processes import ROOT
from stand_ins import ScriptedServer, fails

LEGAL = Rules(edges="legal")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The released messages by name, in a pool apart from today's."""
    output = tmp_path_factory.mktemp("released") / "descriptors"
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={ROOT / 'released'}"]
    subprocess.run(
        [*protoc, f"--descriptor_set_out={output}", "knight/v1/knight.proto"], check=True
    )
    files = descriptor_pb2.FileDescriptorSet.FromString(output.read_bytes()).file
    classes = message_factory.GetMessages(files)
    return {name.removeprefix("knight.v1."): kind for name, kind in classes.items()}


class OlderServer(grpc.GenericRpcHandler):
    """Answers 0.5 for one square, whatever is asked, and notes the name of each call."""

    def __init__(self, released):
        def encode(name, **fields):
            return released[name](**fields).SerializeToString()

        info = encode("Info", version="0.1.0", limits={"moves": 64})
        batch = encode("AnswerBatch", values=[0.5])
        chunk = encode("TableChunk", k=1, region={"height": 1, "width": 1}, values=[0.5])
        self.calls = []
        self._handlers = {
            "GetInfo": grpc.unary_unary_rpc_method_handler(lambda *_: info),
            "SolveBatch": grpc.stream_stream_rpc_method_handler(
                lambda batches, _: (batch for _ in batches)
            ),
            "GetTables": grpc.unary_stream_rpc_method_handler(lambda *_: iter([chunk])),
            "GetDistribution": grpc.unary_stream_rpc_method_handler(lambda *_: iter([chunk])),
        }
        self.server = grpc.server(ThreadPoolExecutor(2), [self])
        self.address = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"

    def service(self, details):
        self.calls.append(details.method.rpartition("/")[2])
        return self._handlers.get(self.calls[-1])


@pytest.fixture
def older(released):
    older = OlderServer(released)
    older.server.start()
    yield older
    older.server.stop(None)


def assert_refused(older, ask, field, first=()):
    with (
        knight.Client([*first, older.address]) as client,
        pytest.raises(knight.CallError, match=f"0.1.0, which does not know {field};") as raised,
    ):
        ask(client)
    assert (raised.value.code, raised.value.server) == (
        grpc.StatusCode.UNIMPLEMENTED,
        older.address,
    )
    assert older.calls == ["GetInfo"]


@pytest.mark.parametrize(
    ("rules", "field"),
    [
        (Rules(moves=[(1, 2), (2, 1, 3)]), "weights"),
        (LEGAL, "edges"),
        (Rules(edges="stay"), "edges"),
        (Rules(wrap_rows=True), "wrap_rows"),
        (Rules(wrap_columns=True), "wrap_columns"),
        (Rules(walls=[(0, 0)]), "walls"),
        (Rules(pits=np.eye(8, dtype=bool)), "pits"),
        (Rules(targets=[(0, 0)]), "targets"),
    ],
)
def test_each_newer_rule_is_refused(older, rules, field):
    assert_refused(older, lambda client: client.survival(8, 1, 0, 0, rules=rules), field)


@pytest.mark.parametrize(
    ("ask", "field"),
    [
        (lambda client: client.exact_survival(8, 1, 0, 0, rules=LEGAL), "edges"),
        (lambda client: client.survival_table(8, 1, rules=LEGAL), "edges"),
        (lambda client: client.distribution(8, 1, 0, 0, rules=LEGAL), "edges"),
        (lambda client: client.estimate(8, 1), "estimates"),
        (lambda client: client.return_moves(8, 0, 0), "this quantity"),
        (lambda client: next(client.distributions(8, 0, 5, 0, 0)), "last_k of a distribution"),
    ],
    ids=["exact", "table", "distribution", "estimate", "quantity", "distributions"],
)
def test_each_call_checks(older, ask, field):
    assert_refused(older, ask, field)


def test_a_fallback_is_checked_although_the_first_server_passed(older):
    class LostAfterTheCheck(ScriptedServer):
        def SolveBatch(self, _batches, context):
            fails()(context)

    with LostAfterTheCheck(lambda _context: pb.Info(limits={"marked_squares": 1})) as newer:
        assert_refused(
            older, lambda client: client.survival(8, 1, 0, 0, rules=LEGAL), "edges", [newer.address]
        )
    assert len(newer.call_times) == 1


def test_released_questions_go_through_without_a_check(older):
    rules = Rules(width=1, moves=[(1, 2)], edges="fall", walls=np.zeros((1, 1), bool))
    with knight.Client(older.address) as client:
        assert client.survival(1, 1, 0, 0, rules=rules) == 0.5
        assert [table.item() for table in client.survival_tables(1, 1, 1, rules=rules)] == [0.5]
        assert client.distribution(1, 1, 0, 0, rules=rules).item() == 0.5
    assert older.calls == ["SolveBatch", "GetTables", "GetDistribution"]
