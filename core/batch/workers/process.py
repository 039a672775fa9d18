"""The main program of a local worker: calls come in on stdin, and outcomes go out on stdout."""

import os
import pickle
import signal
import sys
import threading
import traceback
from queue import SimpleQueue
from typing import BinaryIO

import cloudpickle

from heurion.batch.workers.base import PackedCall
from heurion.errors import HeurionError


def main() -> None:
    """Answers calls one at a time, until the parent goes away."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115, PTH123
    # A plugin that prints, or reads, must not touch the messages.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    calls: SimpleQueue[PackedCall] = SimpleQueue()
    threading.Thread(target=listen, args=(requests, calls), daemon=True).start()
    while True:
        reply = answer(calls.get())
        sys.stdout.flush()
        pickle.dump(reply, replies)
        replies.flush()


def listen(requests: BinaryIO, calls: SimpleQueue[PackedCall]) -> None:
    """Queues the incoming calls, and ends this process as soon as the parent closes the pipe.

    That happens however the parent ends, even by kill -9.
    """
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        if hasattr(os, "killpg") and os.getpgrp() == os.getpid():
            os.killpg(os.getpid(), signal.SIGKILL)  # with any program that a plugin has started
        os._exit(0)


def answer(packed: PackedCall) -> bytes:
    """Makes the call, and pickles its value and its exception, of which one is None."""
    try:
        return bytes(cloudpickle.dumps((packed.run(), None)))
    except Exception as error:
        trace = f"In the worker:\n{traceback.format_exc()}"
        try:
            portable = pickle.loads(cloudpickle.dumps(error))
        except Exception:
            portable = HeurionError(f"{type(error).__name__}: {error}")
        portable.add_note(trace)
        return bytes(cloudpickle.dumps((None, portable)))


if __name__ == "__main__":
    main()
