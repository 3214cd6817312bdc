"""The board and the moves, where they differ from the standard game."""

from collections.abc import Sequence
from dataclasses import dataclass

from knight._integers import integer
from knight.v1 import knight_pb2 as pb


@dataclass(frozen=True, kw_only=True)
class Rules:
    """Departures from a square board and all eight knight moves.

    Attributes:
        width: Columns on the board, which then has n rows.
        moves: The (row, column) jumps to pick from, each as likely as the others.
    """

    width: int | None = None
    moves: Sequence[tuple[int, int]] | None = None


@dataclass(frozen=True, kw_only=True)
class Region:
    """A rectangle of squares inside the board, from its top-left square."""

    row: int
    column: int
    height: int
    width: int


def encode_rules(rules: Rules | None) -> pb.Rules | None:
    if rules is None:
        return None
    message = pb.Rules(width=None if rules.width is None else integer("width", rules.width))
    if rules.moves is not None:
        message.moves.extend(_encode_move(f"moves[{i}]", m) for i, m in enumerate(rules.moves))
        # On the wire an empty list means the knight's moves, which is not what was asked.
        if not message.moves:
            raise ValueError("moves is empty; leave it out for the knight's eight")
    return message


def _encode_move(name: str, move: tuple[int, int]) -> pb.Move:
    try:
        row, column = move
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a (row, column) pair, not {move!r}") from None
    return pb.Move(row=integer(f"{name}[0]", row, 32), column=integer(f"{name}[1]", column, 32))


def encode_region(region: Region | None) -> pb.Region | None:
    if region is None:
        return None
    return pb.Region(
        row=integer("region.row", region.row),
        column=integer("region.column", region.column),
        height=integer("region.height", region.height),
        width=integer("region.width", region.width),
    )
