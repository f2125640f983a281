"""Columns of numbers as short text for a page. `assets/unpack.js` reverses this."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

_THOUSANDTHS = 1000


def packed(numbers: NDArray[Any]) -> dict[str, Any]:
    """Exactly, in the narrowest type that holds them."""
    narrow = numbers.astype(_narrowest(numbers))
    # Bytes of equal significance go together: the high ones then make long runs, which is all
    # that the quickest kind of deflate looks for.
    planes = narrow.view(np.uint8).reshape(-1, narrow.itemsize).T.tobytes()
    deflate = zlib.compressobj(strategy=zlib.Z_RLE)
    data = base64.b64encode(deflate.compress(planes) + deflate.flush()).decode()
    return {"type": narrow.dtype.name, "data": data}


def packed_positions(positions: NDArray[Any]) -> dict[str, Any]:
    """Whole numbers that mostly increase."""
    return packed(np.diff(positions, prepend=0)) | {"differences": True}


def packed_ratios(values: NDArray[Any]) -> dict[str, Any]:
    """To three decimals."""
    return packed(np.rint(values * _THOUSANDTHS)) | {"divisor": _THOUSANDTHS}


def _narrowest(numbers: NDArray[Any]) -> str:
    if numbers.dtype.kind == "i" or (numbers == np.rint(numbers)).all():
        low, high = numbers.min(initial=0), numbers.max(initial=0)
        for kind in ("<i1", "<i2", "<i4"):
            if np.iinfo(kind).min <= low and high <= np.iinfo(kind).max:
                return kind
    return "<f8"
