"""Ctrl-C and SIGTERM: both interrupt a run, but never in the middle of a step."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Stops:
    _is_in_step = _is_asked = False

    def __enter__(self) -> None:
        self._before = [signal.signal(number, self._receive) for number in SIGNALS]

    def __exit__(self, *_: object) -> None:
        for number, handler in zip(SIGNALS, self._before):
            signal.signal(number, handler)

    def _receive(self, *_: object) -> None:
        self._is_asked = True
        if not self._is_in_step:
            raise KeyboardInterrupt

    @contextmanager
    def delayed(self) -> Iterator[None]:
        self._is_in_step = True
        try:
            yield
        finally:
            self._is_in_step = False
        if self._is_asked:
            raise KeyboardInterrupt
