"""Names for the array types in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]


def counters(shape: int | tuple[int, ...]) -> Ints:
    return np.zeros(shape, dtype=np.int64)


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """Read-only. Numba would compile a kernel twice if its arrays were so only sometimes."""
    array.setflags(write=False)
    return array
