"""Reports the phases of a call to `logging`, and on request to a tqdm bar."""

import logging
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Self

from nx_neo._core.extras import require

logger = logging.getLogger("nx_neo")


class Progress:
    """The bar of one call, closed at the end of the `with` block."""

    def __init__(self, shown: bool, phases: int) -> None:
        self._bar = None
        if shown:
            self._bar = require("tqdm.auto", "progress", "progress=True").tqdm(
                total=phases, bar_format="{l_bar}{bar}| {n_fmt}/{total_fmt} [{elapsed}]"
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def extra_phase(self, name: str) -> AbstractContextManager[None]:
        """Lengthen the bar by a phase that could not be counted in advance."""
        if self._bar is not None:
            self._bar.total += 1
            # A notebook's widget copies the total only once, and `reset` would restart the clock.
            if hasattr(self._bar, "container"):
                self._bar.container.children[1].max = self._bar.total
        return self.phase(name)

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        """Show `name` while the block runs, and log how long it took."""
        if self._bar is not None:
            self._bar.set_description(name)
        started = time.perf_counter()
        yield
        logger.info("%s: %.3f s", name, time.perf_counter() - started)
        if self._bar is not None:
            self._bar.update()
