"""The quantities, by the names that callers give them."""

from typing import Literal

from knight.v1 import knight_pb2 as pb

Quantity = Literal["survival", "arrival", "expected_moves", "moves_variance", "return_moves"]

_ON_THE_WIRE = {
    "survival": pb.QUANTITY_SURVIVAL,
    "arrival": pb.QUANTITY_ARRIVAL,
    "expected_moves": pb.QUANTITY_EXPECTED_MOVES,
    "moves_variance": pb.QUANTITY_MOVES_VARIANCE,
    "return_moves": pb.QUANTITY_RETURN_MOVES,
}


def encode_quantity(quantity: Quantity) -> pb.Quantity.ValueType:
    if quantity not in _ON_THE_WIRE:
        raise ValueError(f"quantity must be one of {list(_ON_THE_WIRE)}, not {quantity!r}")
    return _ON_THE_WIRE[quantity]
