"""The part of a board that a table covers."""

from dataclasses import dataclass

from knight._integers import Whole, integer
from knight.v1 import knight_pb2 as pb

_FIELDS = ("row", "column", "height", "width")


@dataclass(frozen=True, kw_only=True)
class Region:
    """A rectangle of squares inside the board, from its top-left square."""

    row: int
    column: int
    height: int
    width: int


RegionLike = Region | tuple[Whole, Whole, Whole, Whole]


def encode_region(region: RegionLike | None) -> pb.Region | None:
    if region is None:
        return None
    if all(hasattr(region, name) for name in _FIELDS):
        numbers = [getattr(region, name) for name in _FIELDS]
    elif isinstance(region, tuple | list) and len(region) == len(_FIELDS):
        numbers = list(region)
    else:
        raise TypeError(f"region must be a Region or (row, column, height, width), not {region!r}")
    named = zip(_FIELDS, numbers, strict=True)
    return pb.Region(**{name: integer(f"region.{name}", number) for name, number in named})
