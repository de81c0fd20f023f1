"""Hash many messages at once, on the Cell's SPEs (real or simulated) or on the CPU.

>>> import cellhash
>>> cellhash.hash_many("keccak-256", [b"", b"abc"])[0].hex()[:16]
'c5d2460186f7233c'
>>> cellhash.new("blake-256", b"abc").hexdigest()[:16]
'1833a9fa7cf4086b'
"""

from cellhash.engine import Engine, Usage, hash_many
from cellhash.errors import CellhashError, UsageError
from cellhash.names import ALGORITHMS as _ALGORITHMS
from cellhash.stream import Hash, new

__all__ = [
    "CellhashError",
    "Engine",
    "Hash",
    "Usage",
    "UsageError",
    "algorithms_available",
    "hash_many",
    "new",
]
__version__ = "0.1.0"

algorithms_available = frozenset(_ALGORITHMS)
