"""Reads walls, pits and targets, given as pairs or as a mask."""

from collections.abc import Collection, Set
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from knight._integers import integers

Squares = Collection[tuple[int, int]] | NDArray[np.integer[Any]] | NDArray[np.bool_]


def is_mask(squares: Squares) -> TypeGuard[NDArray[np.bool_]]:
    # Only the type tells: on a board two columns wide, a mask has the shape of pairs.
    return isinstance(squares, np.ndarray) and squares.dtype == np.bool_


def pairs(name: str, squares: Squares) -> list[list[int]]:
    """Each square as [row, column]."""
    if is_mask(squares):
        if np.ma.is_masked(squares):
            raise ValueError(f"{name} has masked entries; fill them")
        if squares.ndim != 2:
            raise ValueError(f"{name} as a mask must have two dimensions, not {squares.shape}")
        array: NDArray[np.integer[Any]] = np.argwhere(squares)
    # An iterator would be empty the second time that the rules are used.
    elif not isinstance(squares, Collection):
        raise TypeError(f"{name} must be (row, column) pairs or a mask, not {squares!r}")
    else:
        listed: Any = list(squares) if isinstance(squares, Set) else squares
        array = integers(name, listed)
    if array.shape != (0,) and array.shape[1:] != (2,):
        raise ValueError(
            f"{name} must be (row, column) pairs or a boolean mask, "
            f"not integers of shape {array.shape}"
        )
    found: list[list[int]] = array.tolist()
    return found
