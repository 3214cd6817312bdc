"""Which failures are retried, when, and for how long."""

import grpc
import pytest
from google.protobuf.any_pb2 import Any
from google.rpc.error_details_pb2 import RetryInfo
from google.rpc.status_pb2 import Status
from h2.errors import ErrorCodes

import knight
from knight.v1 import knight_pb2 as pb
from processes import PATIENCE
from stand_ins import ScriptedServer, answers, fails, http2_server

Code = grpc.StatusCode


def ask(servers, retry_for=PATIENCE):
    with knight.Client(servers, retry_for=retry_for, timeout=PATIENCE) as client:
        return client.info().version


def failure(servers, retry_for=PATIENCE):
    with pytest.raises(knight.CallError) as raised:
        ask(servers, retry_for)
    return raised.value


def detail(kind, encoded):
    packed = Any(type_url=f"type.googleapis.com/{kind.DESCRIPTOR.full_name}", value=encoded)
    code, _name = Code.RESOURCE_EXHAUSTED.value
    return Status(code=code, message="scripted", details=[packed]).SerializeToString()


def busy(**delay):
    details = detail(RetryInfo, RetryInfo(retry_delay=delay).SerializeToString())
    return fails(Code.RESOURCE_EXHAUSTED, details=details)


@pytest.mark.parametrize(
    ("status", "code"),
    [
        *((status, Code.UNAVAILABLE) for status in [429, 502, 503, 504]),
        (400, Code.INTERNAL),
        (401, Code.UNAUTHENTICATED),
        (403, Code.PERMISSION_DENIED),
        (404, Code.UNIMPLEMENTED),
        (413, Code.UNKNOWN),
        (500, Code.UNKNOWN),
    ],
)
def test_an_http_error_page_follows_the_grpc_mapping(status, code):
    requests = []

    def error_page(peer, stream):
        requests.append(stream)
        peer.send_headers(stream, [(":status", str(status)), ("content-type", "text/html")])
        peer.send_data(stream, b"<html><body>Sorry</body></html>", end_stream=True)

    with http2_server(error_page) as proxy:
        error = failure([proxy, proxy], retry_for=0)
    assert error.code == code
    assert f"status: {status}" in error.message
    assert len(requests) == (2 if code == Code.UNAVAILABLE else 1)


def test_the_last_error_names_the_http_status_even_if_grpc_loses_it_that_time():
    # gRPC's own words. It loses the status only in a race, which a test cannot arrange.
    named = fails(message="Received http2 header with status: 502")
    lost = fails(Code.UNKNOWN, "Stream removed (Data frame with END_STREAM flag received)")
    with ScriptedServer(named, lost) as proxy:
        error = failure(proxy.address, retry_for=0.2)
    assert len(proxy.call_times) > 1
    assert error.code == Code.UNAVAILABLE
    assert "status: 502" in error.message


def test_slow_failures_use_up_the_time():
    with ScriptedServer(fails(), fails(after=0.6)) as server:
        assert failure(server.address, retry_for=0.5).code == Code.UNAVAILABLE
    assert len(server.call_times) == 2


def test_the_time_starts_at_the_first_failure_and_does_not_end_a_working_call():
    with ScriptedServer(fails(after=0.6), answers(after=0.6)) as server:
        assert ask(server.address, retry_for=0.5) == "scripted"


def test_each_server_gets_its_turn_when_the_time_is_up(nobody):
    with ScriptedServer(fails(after=0.1)) as slow, ScriptedServer(answers()) as last:
        assert ask([nobody, slow.address, last.address], retry_for=0.01) == "scripted"
    assert len(slow.call_times) == 1


def test_the_asked_delay_is_kept_while_other_servers_are_tried():
    with (
        ScriptedServer(busy(nanos=400_000_000), answers()) as server,
        ScriptedServer(fails()) as other,
    ):
        assert ask([server.address, other.address]) == "scripted"
    refused, retried = server.call_times
    assert retried - refused >= 0.4
    assert other.call_times


@pytest.mark.parametrize("seconds", [2 * PATIENCE, 2**63 - 1])
def test_a_delay_past_the_time_ends_the_retries_but_not_the_next_server(seconds):
    with ScriptedServer(busy(seconds=seconds)) as server, ScriptedServer(answers()) as other:
        assert failure(server.address).code == Code.RESOURCE_EXHAUSTED
        assert len(server.call_times) == 1
        assert ask([server.address, other.address]) == "scripted"


@pytest.mark.parametrize(
    "step",
    [
        busy(),
        busy(seconds=-5),
        fails(Code.RESOURCE_EXHAUSTED, "no answer was read for 60s (--stall-timeout)"),
        fails(details=b"\xff not protobuf"),
        fails(details=Status(code=99, message="another").SerializeToString()),
        fails(details=detail(RetryInfo, b"\xff")),
        fails(details=detail(pb.QueryError, b"\xff")),
    ],
    ids=["no delay", "negative", "stalled", "garbage", "mismatch", "bad delay", "bad refusal"],
)
def test_a_passing_failure_is_retried_whatever_its_details(step):
    with ScriptedServer(step, answers()) as server:
        assert ask(server.address) == "scripted"


def test_exhaustion_that_comes_from_the_transport_is_retried(server):
    def reset(peer, stream):
        peer.reset_stream(stream, ErrorCodes.ENHANCE_YOUR_CALM)

    with http2_server(reset) as proxy:
        assert failure(proxy, retry_for=0).code == Code.RESOURCE_EXHAUSTED
        assert ask([proxy, server.address]) == server.info().version


@pytest.mark.parametrize(
    "step",
    [
        fails(Code.RESOURCE_EXHAUSTED, "the request unpacks to over 8 MiB"),
        fails(Code.RESOURCE_EXHAUSTED, details=detail(RetryInfo, b"\xff")),
        answers(version="x" * 5_000_000),
    ],
    ids=["oversize request", "bad delay", "oversize reply"],
)
def test_other_exhaustion_is_not_retried(step):
    with ScriptedServer(step, answers()) as server:
        assert failure(server.address).code == Code.RESOURCE_EXHAUSTED
    assert len(server.call_times) == 1
