"""What Python asks of an operating system, apart from sockets and files: output, sleep, threads and processes."""

import _thread
import asyncio
import builtins
import io
import os
import signal
import ssl
import subprocess
import sys
import threading
import time
import types
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import warren_host as host

# worker.js raises it when a turn has used up its steps.
BUSY_SIGNAL = signal.SIGXCPU


def refusal(what: str) -> Callable[..., NoReturn]:
    return lambda *_, **__: host.stop("unsupported", what)


class Output(io.RawIOBase):
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self.name = ("<stdout>", "<stderr>")[descriptor - 1]

    def fileno(self) -> int:
        return self._descriptor

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        host.tell(host.PRINT, self._descriptor, payload=data)
        return len(data)


class Input(io.TextIOBase):
    read = readline = refusal("input")

    def fileno(self) -> int:
        return 0


def sleep(seconds: float) -> None:
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    host.wait([], seconds)


def wait_alone(_condition: threading.Condition, timeout: float | None = None) -> bool:
    """With no other thread to notify it, a wait lasts its whole time. `Event.wait` and `Queue.get` come here."""
    host.wait([], timeout)
    return False


class InlineTimer:
    """pika looks a host up on a timer's thread, and hands the result to its own loop."""

    def __init__(self, _seconds: float, function: Callable[[], None]) -> None:
        self.start = function

    def cancel(self) -> None:
        """It has already run."""


async def resolve_inline(_loop: object, *args: Any, **options: Any) -> Any:
    return sys.modules["socket"].getaddrinfo(*args, **options)


def install() -> None:
    for name, descriptor in (("stdout", 1), ("stderr", 2)):
        raw: Any = Output(descriptor)
        stream = io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)
        vars(sys).update({name: stream, f"__{name}__": stream})
    vars(sys).update(stdin=Input(), __stdin__=Input())
    vars(builtins).update(input=refusal("input"))
    vars(time).update(sleep=sleep)
    vars(signal).update(pause=lambda: host.wait([], None))
    signal.signal(BUSY_SIGNAL, lambda *_: host.stop("busy"))
    vars(os).update(
        dict.fromkeys(("system", "fork", "popen", "execv", "execve"), refusal("processes")), _exit=host.end
    )
    vars(_thread).update(start_new_thread=refusal("threads"))
    for owner, name, replacement in (
        (threading.Thread, "start", refusal("threads")),
        (threading.Condition, "wait", wait_alone),
        (subprocess.Popen, "__init__", refusal("processes")),
        (ssl.SSLContext, "wrap_socket", refusal("tls")),
        (asyncio.BaseEventLoop, "getaddrinfo", resolve_inline),
    ):
        setattr(owner, name, replacement)


def adapt_pika() -> None:
    from pika.adapters.utils import selector_ioloop_adapter

    inline = types.SimpleNamespace(Lock=threading.Lock, Timer=InlineTimer)
    vars(selector_ioloop_adapter).update(threading=inline)
    # It recommends an adapter that needs threads.
    warnings.filterwarnings("ignore", "BlockingConnection is deprecated", DeprecationWarning)
