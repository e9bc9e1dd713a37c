"""Progress bars on stderr, for work that turns out to be long."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 0.5


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items. Once they have taken a while, show a bar, if stderr is a terminal."""
    remaining = iter(items)
    deadline = time.monotonic() + QUIET_SECONDS
    for done, item in enumerate(remaining, 1):
        yield item
        if time.monotonic() > deadline and sys.stderr.isatty():
            from tqdm import tqdm

            yield from tqdm(remaining, description, total, leave=False, initial=done)
            return
