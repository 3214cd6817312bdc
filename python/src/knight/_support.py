"""Keeps newer features from a server that would ignore or misread them."""

from collections.abc import Sequence

from knight.v1 import knight_pb2 as pb

_Request = pb.Query | pb.QueryBatch | pb.TableRequest | pb.DistributionRequest


def newer_features(request: _Request) -> list[str]:
    """What `request` uses that release 0.1.0 does not know."""
    rules = request.rules
    used = {
        "weights": any(move.HasField("weight") for move in rules.moves),
        "edges": rules.edges not in (pb.EDGES_UNSPECIFIED, pb.EDGES_FALL),
        "wrap_rows": rules.wrap_rows,
        "wrap_columns": rules.wrap_columns,
        "walls": rules.walls,
        "pits": rules.pits,
        "targets": rules.targets,
    }
    if isinstance(request, pb.DistributionRequest):
        used["last_k of a distribution"] = request.HasField("last_k")
    else:
        used["this quantity"] = request.quantity > pb.QUANTITY_EXPECTED_MOVES
    return [name for name, given in used.items() if given]


def objection(info: pb.Info, features: Sequence[str]) -> str | None:
    """Why the server that sent `info` must not be asked for these features, if it must not."""
    if info.limits.marked_squares:
        return None
    return (
        f"the server is version {info.version}, which does not know {', '.join(features)}; "
        "upgrade it to 0.2.0 or later"
    )
