"""Turns what a caller passed into the wire's integers, or refuses it. Nothing is rounded."""

import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

Whole = int | float | np.integer[Any] | np.floating[Any]


def integer(name: str, value: object, bits: int = 64) -> int:
    if is_missing(value):
        raise TypeError(f"{name} is missing ({value})")
    if isinstance(value, float | np.floating):
        if not are_exact(np.asarray(value)):
            raise TypeError(why_inexact(name, value))
        value = int(value)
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
    array = as_array(name, values)
    if array.dtype.kind == "O":
        return _from_objects(name, array)
    if array.dtype.kind == "f":
        return _from_floats(name, array)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integers, not {array.dtype}")
    if array.dtype.kind == "u":
        integer(name, array.max(initial=0))
    return array


def as_array(name: str, values: ArrayLike) -> NDArray[Any]:
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        first = label(name, first_index(np.ma.getmaskarray(values)))
        raise ValueError(f"{name} has masked entries, first {first}; fill or drop them")
    # Left to guess, NumPy would read the list [1, True] as integers and [-1, 2**63] as floats.
    return np.asarray(values, dtype=None if hasattr(values, "__array__") else object)


def is_missing(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    # By name, since pandas need not be installed.
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def are_exact(floats: NDArray[np.floating[Any]]) -> NDArray[np.bool_]:
    """Which are whole, and too small for another integer to have been rounded to them."""
    small: NDArray[np.bool_] = np.abs(floats) < 2.0 ** _exact_bits(floats.dtype)
    whole: NDArray[np.bool_] = floats == np.trunc(floats)
    return small & whole


def why_inexact(name: str, value: float | np.floating[Any]) -> str:
    problem = f"{name} must be an integer, not float {value!s}"
    if not np.isfinite(value):
        return problem
    if value != np.trunc(value):
        return f"{problem}; round it if the nearest integer is meant"
    kind = np.asarray(value).dtype
    return (
        f"{problem}: from 2**{_exact_bits(kind)} on, a {kind} may have lost digits; "
        f"give the integer {int(value)} if that is meant"
    )


def label(name: str, index: tuple[int, ...]) -> str:
    """Such as `k[3]`, or just `k` for a scalar."""
    return f"{name}{list(index) or ''}"


def first_index(flags: NDArray[np.bool_]) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(np.argmax(flags), flags.shape)))


def _exact_bits(kind: np.dtype[Any]) -> int:
    return min(int(np.finfo(kind).nmant) + 1, 63)


def _from_floats(name: str, array: NDArray[np.floating[Any]]) -> NDArray[np.int64]:
    # One gap turns a whole integer column into floats, so it is the cause of any other fault.
    if (missing := np.isnan(array)).any():
        raise TypeError(f"{label(name, first_index(missing))} is missing (null or NaN)")
    if (inexact := ~are_exact(array)).any():
        index = first_index(inexact)
        raise TypeError(why_inexact(label(name, index), array[index]))
    return array.astype(np.int64)


def _from_objects(name: str, array: NDArray[np.object_]) -> NDArray[np.int64]:
    kinds = set(map(type, array.flat))
    if kinds <= {int}:
        try:
            return array.astype(np.int64)
        except OverflowError:
            pass  # The slow way names the culprit.
    elif kinds <= {float, np.float64}:
        return _from_floats(name, array.astype(np.float64))
    checked = np.empty(array.shape, np.int64)
    for index, value in np.ndenumerate(array):
        checked[index] = integer(label(name, index), value)
    return checked
