"""What the status of a failed call says: why, and whether and when to ask again."""

from typing import Any, TypeVar

import grpc
from google.protobuf.message import DecodeError, Message
from google.rpc.error_details_pb2 import RetryInfo
from google.rpc.status_pb2 import Status

from knight.v1 import knight_pb2 as pb

_Detail = TypeVar("_Detail", bound=Message)

# Decades, and yet within what `time.sleep` takes.
_LONGEST_DELAY = 1e9


def refusal(error: grpc.RpcError) -> pb.QueryError | None:
    return _detail(error, pb.QueryError)


def clearer(error: grpc.RpcError, earlier: grpc.RpcError | None) -> grpc.RpcError:
    """`error`, or the same server's `earlier` one if only that names a proxy's HTTP status."""
    # When an error page arrives whole before a stream is read, gRPC reports only how it ended.
    status_was_lost = "Data frame with END_STREAM" in (error.details() or "")
    if status_was_lost and earlier and "http2 header with status" in (earlier.details() or ""):
        return earlier
    return error


def is_transient(error: grpc.RpcError) -> bool:
    code, message = error.code(), error.details() or ""
    # gRPC maps a proxy's HTTP 429, 502, 503 and 504 to this too.
    if code == grpc.StatusCode.UNAVAILABLE:
        return True
    # A proxy that loses its replica resets the stream. gRPC reports that under several codes,
    # and only the text tells it from a status that the server sent.
    was_reset = "RST_STREAM" in message
    if code == grpc.StatusCode.RESOURCE_EXHAUSTED:
        # The rest are oversize messages, even those that gRPC words as "Stream removed".
        return was_reset or "--stall-timeout" in message or _detail(error, RetryInfo) is not None
    return was_reset or "Stream removed" in message


def asked_delay(error: grpc.RpcError) -> float:
    """The seconds that the server wants to be left alone."""
    delay = (_detail(error, RetryInfo) or RetryInfo()).retry_delay
    return min(max(0.0, delay.seconds + delay.nanos / 1e9), _LONGEST_DELAY)


def _detail(error: Any, kind: type[_Detail]) -> _Detail | None:
    """Details that cannot be read count as none: the code and the message still stand."""
    encoded = dict(error.trailing_metadata() or ()).get("grpc-status-details-bin", b"")
    detail = kind()
    try:
        found = any(packed.Unpack(detail) for packed in Status.FromString(encoded).details)
    except DecodeError:
        return None
    return detail if found else None
