"""Calls to the host, which calls.js answers. A request is written to a descriptor, and its reply is read back."""

import json
import math
import posix
import struct
import sys
from collections.abc import Iterable
from types import FrameType
from typing import Any, NoReturn

DESCRIPTOR = 9999
START, CONNECT, WRITE, READ, IS_READABLE, CLOSE, PRINT, WAIT, STOP, EXIT = range(10)
HAS_BYTES, IS_EMPTY, IS_CLOSED, IS_REFUSED = range(4)

_header = struct.Struct("<Bidi").pack
_write, _read, _suspend = posix.write, posix.read, posix.system

# The user's own file.
script = ""


def line() -> int:
    frame: FrameType | None = sys._getframe(2)
    while frame is not None:
        if frame.f_code.co_filename == script:
            return frame.f_lineno or 0
        frame = frame.f_back
    return 0


def tell(call: int, subject: int = 0, number: float = 0, payload: bytes = b"") -> None:
    _write(DESCRIPTOR, _header(call, subject, number, line()) + payload)


def ask(call: int, subject: int = 0, most: int = 1) -> bytes:
    _write(DESCRIPTOR, _header(call, subject, most, 0))
    return _read(DESCRIPTOR, most + 1)


def start() -> Any:
    _write(DESCRIPTOR, _header(START, 0, 0, 0))
    return json.loads(b"".join(iter(lambda: _read(DESCRIPTOR, 2**14), b"")))


def connect(host: str, port: int) -> int:
    tell(CONNECT, 0, port, host.encode())
    return int(_read(DESCRIPTOR, 16))


def wait(sockets: Iterable[int], seconds: float | None) -> None:
    """Until one of the sockets is readable, or for that long."""
    # Sums of floats leave crumbs, which must not round up to a further millisecond.
    ms = math.inf if seconds is None else round(seconds * 1000, 3)
    tell(WAIT, 0, ms, ",".join(map(str, sockets)).encode())
    _suspend("")


def stop(why: str, detail: str | None = None, at: int | None = None) -> NoReturn:
    tell(STOP, payload=json.dumps({"why": why, "detail": detail, "line": at}).encode())
    raise AssertionError("the host does not return from a stop")


def end(code: int, error: dict[str, Any] | None = None) -> NoReturn:
    tell(EXIT, code & 0xFF, payload=json.dumps(error).encode())
    raise AssertionError("the host does not return from an exit")
