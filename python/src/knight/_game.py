"""The board and the moves, where they differ from the standard game."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from knight._integers import integer
from knight._squares import Squares, is_mask, pairs
from knight.v1 import knight_pb2 as pb

_Move = tuple[int, int] | tuple[int, int, int]

_EDGES = {"fall": pb.EDGES_FALL, "legal": pb.EDGES_LEGAL, "stay": pb.EDGES_STAY}
_MARKS = ["walls", "pits", "targets"]


@dataclass(frozen=True, kw_only=True)
class Rules:
    """Departures from a square board and all eight knight moves.

    Walls, pits and targets are (row, column) pairs, or a boolean array of the board's shape.

    Attributes:
        width: Columns on the board, which then has n rows.
        moves: The (row, column) jumps to pick from, or (row, column, weight) to make some more
            likely than others. (0, 0, weight) stays put.
        edges: A move off the board or onto a wall ends the walk ("fall"), is never picked
            ("legal"), or is used up where the knight stands ("stay").
        wrap_rows: Join the last row to the first.
        wrap_columns: Join the last column to the first.
        walls: Squares that count as off the board. Moves jump over them.
        pits: Squares that end the walk, whatever the edges do.
        targets: Squares that end the walk as an arrival.
    """

    width: int | None = None
    moves: Sequence[_Move] | None = None
    edges: Literal["fall", "legal", "stay"] = "fall"
    wrap_rows: bool = False
    wrap_columns: bool = False
    walls: Squares = ()
    pits: Squares = ()
    targets: Squares = ()


@dataclass(frozen=True, kw_only=True)
class Region:
    """A rectangle of squares inside the board, from its top-left square."""

    row: int
    column: int
    height: int
    width: int


def encode_rules(rules: Rules | None, n: ArrayLike | None) -> pb.Rules | None:
    """`n` holds the heights of the boards, where they are known, to check masks against."""
    if rules is None:
        return None
    if rules.edges not in _EDGES:
        raise ValueError(f"edges must be one of {list(_EDGES)}, not {rules.edges!r}")
    message = pb.Rules(
        width=None if rules.width is None else integer("width", rules.width),
        edges=_EDGES[rules.edges],
        wrap_rows=_flag("wrap_rows", rules.wrap_rows),
        wrap_columns=_flag("wrap_columns", rules.wrap_columns),
    )
    if rules.moves is not None:
        message.moves.extend(_encode_move(f"moves[{i}]", m) for i, m in enumerate(rules.moves))
        # On the wire an empty list means the knight's moves, which is not what was asked.
        if not message.moves:
            raise ValueError("moves is empty; leave it out for the knight's eight")
    for name in _MARKS:
        add = getattr(message, name).add
        for row, column in pairs(name, getattr(rules, name)):
            add(row=row, column=column)
    _check_masks(rules, n)
    return message


def mask_height(rules: Rules | None) -> int | None:
    """The only n that the rules fit, if they hold a mask."""
    shapes = _mask_shapes(rules) if rules else {}
    return next((shape[0] for shape in shapes.values()), None)


def _mask_shapes(rules: Rules) -> dict[str, tuple[int, ...]]:
    return {name: marks.shape for name in _MARKS if is_mask(marks := getattr(rules, name))}


def _check_masks(rules: Rules, n: ArrayLike | None) -> None:
    for name, shape in _mask_shapes(rules).items():
        heights = np.asarray(mask_height(rules) if n is None else n)
        misfits = heights[heights != shape[0]]
        height = int(misfits[0]) if misfits.size else shape[0]
        width = height if rules.width is None else rules.width
        if shape != (height, width):
            raise ValueError(
                f"{name} is a mask of {shape[0]} x {shape[1]}, "
                f"but n and width make the board {height} x {width}"
            )


def _flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _encode_move(name: str, move: _Move) -> pb.Move:
    try:
        parts = list(move)
    except TypeError:
        parts = []
    if len(parts) not in (2, 3):
        raise TypeError(
            f"{name} must be a (row, column) pair or a (row, column, weight) triple, not {move!r}"
        )
    row, column, *weight = (integer(f"{name}[{i}]", part, 32) for i, part in enumerate(parts))
    return pb.Move(row=row, column=column, weight=weight[0] if weight else None)


def encode_region(region: Region | None) -> pb.Region | None:
    if region is None:
        return None
    return pb.Region(
        row=integer("region.row", region.row),
        column=integer("region.column", region.column),
        height=integer("region.height", region.height),
        width=integer("region.width", region.width),
    )
