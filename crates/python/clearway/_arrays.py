"""Arrays of any layout and ordinary dtype, checked and made contiguous for the native module."""

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from clearway.errors import InputError

Array = NDArray[Any]


def described(value: object) -> str:
    """What to say of a value, after its name."""
    if isinstance(value, np.ndarray) and value.shape not in [(2,), (3,)]:
        return f"has the shape {value.shape}"
    return f"is {reprlib.repr(value)}"


def _numbers(name: str, value: ArrayLike) -> Array:
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked entries; give them a value with .filled()")
    try:
        array = np.asarray(value)
        # A table with columns of several types arrives as objects.
        array = array.astype(np.float64) if array.dtype == object else array
    except (TypeError, ValueError) as error:
        problem = f"{name} {described(value)}; give numbers, in rows of one length"
        raise InputError(problem) from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} has the dtype {array.dtype}; give real numbers")
    return array


def _shaped(name: str, array: Array, fits: bool, wanted: str) -> Array:
    if not fits:
        raise InputError(f"{name} has the shape {array.shape}; give {wanted}")
    return array


def _require_all(name: str, array: Array, good: Array, wanted: str) -> None:
    if not good.all():
        index = np.unravel_index(good.argmin(), good.shape)
        raise InputError(f"{name}[{', '.join(map(str, index))}] is {array[index]}; give {wanted}")


def _contiguous(array: Array, dtype: DTypeLike) -> Array:
    return np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED"])


def _whole(name: str, array: Array, low: int, high: int, dtype: DTypeLike) -> Array:
    wanted = f"a whole number from {low} to {high}"
    is_in_range = array.dtype == np.uint8 and (low, high) == (0, 255)
    if array.size and not is_in_range and not low <= array.min() <= array.max() <= high:
        _require_all(name, array, (array >= low) & (array <= high), wanted)
    whole = _contiguous(array, dtype)
    if array.dtype.kind == "f":
        _require_all(name, array, whole == array, wanted)
    return whole


def _costs(name: str, array: Array) -> Array:
    return _whole(name, array * np.uint8(254) if array.dtype == bool else array, 0, 255, np.uint8)


def _grid(name: str, value: ArrayLike) -> Array:
    array = _numbers(name, value)
    return _shaped(name, array, array.ndim == 2, "(rows, cols)")


def _unambiguous(name: str, cells: Array, obstacle: int) -> Array:
    # A few rows nearly always settle it, which spares a pass over a large costmap.
    if cells.size and cells[:: len(cells) // 8 + 1].max() <= 1 and cells.max() == 1:
        raise InputError(
            f"the highest value in {name} is 1, which is almost free floor; if it marks "
            f"obstacles, give booleans or use {obstacle}"
        )
    return cells


def points(name: str, value: ArrayLike) -> Array:
    """Any shape whose last axis is x and y."""
    array = _numbers(name, value)
    array = array.reshape(0, 2) if array.shape == (0,) else array
    return _contiguous(_shaped(name, array, array.shape[-1:] == (2,), "(..., 2)"), np.float64)


def rows(name: str, value: ArrayLike, widths: Sequence[int]) -> Array:
    """Rows of finite numbers."""
    array = _numbers(name, value)
    array = array.reshape(0, widths[0]) if array.shape == (0,) else array
    wanted = " or ".join(f"(n, {width})" for width in widths)
    _shaped(name, array, array.ndim == 2 and array.shape[1] in widths, wanted)
    _require_all(name, array, np.isfinite(array), "a finite number")
    return _contiguous(array, np.float64)


def times(value: ArrayLike) -> Array:
    """One time or several."""
    array = np.atleast_1d(_numbers("times", value))
    _shaped("times", array, array.ndim == 1, "(n,)")
    _require_all("times", array, np.isfinite(array), "a finite number")
    return _contiguous(array, np.float64)


def patch(value: ArrayLike) -> Array:
    """A rectangle of Nav2 costs."""
    return _costs("costs", _grid("costs", value))


def map_costs(value: ArrayLike) -> Array:
    """A whole map of Nav2 costs."""
    return _unambiguous("costs", patch(value), 254)


def occupancy(value: ArrayLike) -> Array:
    """A whole ROS occupancy grid."""
    array = _grid("occupancy", value)
    array = array * np.int8(100) if array.dtype == bool else array
    return _unambiguous("occupancy", _whole("occupancy", array, -1, 100, np.int8), 100)


def cells(value: ArrayLike) -> Array:
    """Rows of a row and a column."""
    return _whole("cells", rows("cells", value, [2]), 0, 2**31, np.int64)


def cell_costs(value: ArrayLike, count: int) -> Array:
    """A cost for each of `count` cells, or one for all."""
    array = _numbers("costs", value)
    _shaped("costs", array, array.shape in [(), (count,)], f"one cost, or ({count},)")
    return _costs("costs", np.broadcast_to(array, count))
