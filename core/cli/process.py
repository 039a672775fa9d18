"""Sets up the process, so that neither a signal nor a lost terminal costs a result."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO, cast

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def stop_signals_as_interrupts() -> Iterator[list[int]]:
    """Makes SIGTERM and SIGHUP act as Ctrl-C does. Yields the list of those received.

    Only the first interrupts, since a closing terminal sends two, and the second would cut short
    the saving. A signal that is ignored, as under nohup, stays ignored.
    """
    received: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            raise KeyboardInterrupt

    with ExitStack() as restore:
        for number in STOP_SIGNALS:
            if signal.getsignal(number) == signal.SIG_DFL:
                restore.callback(signal.signal, number, signal.signal(number, interrupt))
        yield received


def prepare_streams() -> None:
    """Lets stdout take any character, and lets nothing that is written to stderr fail."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe has a narrow code page
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.stderr is None:  # closed by the shell; its number must not go to a file of ours
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
        os.set_inheritable(sys.stderr.fileno(), True)
    sys.stderr = cast(TextIO, _Forgiving(sys.stderr))


class _Forgiving:
    """A stream that drops what it cannot write."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()
