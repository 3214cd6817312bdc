"""Turns what a caller passed into the wire's integers, or refuses it. Nothing is rounded."""

import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray


def integer(name: str, value: object, bits: int = 64) -> int:
    # Even a whole float is refused: 1e18 + 1 has lost its 1 before it gets here.
    if isinstance(value, bool | np.bool_) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__} {value!r}")
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be one integer, not {value!r}") from None
    if not -(2 ** (bits - 1)) <= number < 2 ** (bits - 1):
        raise ValueError(f"{name} must fit a signed {bits}-bit integer, not {number}")
    return number


def integers(name: str, values: ArrayLike) -> NDArray[np.integer[Any]]:
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries; fill or drop them")
    # Left to guess, NumPy would read the list [1, True] as integers and [-1, 2**63] as floats.
    array = np.asarray(values, dtype=None if hasattr(values, "__array__") else object)
    if array.dtype.kind == "O":
        return _from_objects(name, array)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integers, not {array.dtype}")
    if array.dtype.kind == "u":
        integer(name, array.max(initial=0))
    return array


def _from_objects(name: str, array: NDArray[np.object_]) -> NDArray[np.int64]:
    if set(map(type, array.flat)) <= {int}:
        try:
            return array.astype(np.int64)
        except OverflowError:
            pass  # The slow way names the culprit.
    checked = np.empty(array.shape, np.int64)
    for index, value in np.ndenumerate(array):
        checked[index] = integer(f"{name}{list(index) or ''}", value)
    return checked
