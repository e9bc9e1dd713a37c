"""Names for the array types in signatures."""

from typing import Any

from numpy.typing import NDArray

Ints = NDArray[Any]
Floats = NDArray[Any]
Bools = NDArray[Any]
Hashes = NDArray[Any]
