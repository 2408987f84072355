"""`socket` and `select`, on the host's sockets."""

import errno
import itertools
import os
import select
import selectors
import socket
import time
from collections.abc import Iterable
from typing import Any, NoReturn, Self

import warren_host as host

LOOPBACK = "127.0.0.1"

_descriptors = itertools.count(1000)
_open: dict[int, "Socket"] = {}
# The name behind each address that has been given out.
_names = {LOOPBACK: "localhost"}


def _error(code: int) -> OSError:
    return OSError(code, os.strerror(code))


class Socket:
    """A connection through the host, or one end of a pair."""

    def __init__(self, family: int = socket.AF_INET, type: int = socket.SOCK_STREAM, proto: int = 0) -> None:
        self.family, self.type, self.proto = family, type, proto
        self._descriptor = next(_descriptors)
        self._timeout = socket.getdefaulttimeout()
        self._address: tuple[str, int] | None = None
        self._id: int | None = None
        self._peer: Socket | None = None
        self._from_peer = bytearray()
        _open[self._descriptor] = self

    def __repr__(self) -> str:
        return f"<socket.socket fd={self._descriptor}, raddr={self._address}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def fileno(self) -> int:
        return self._descriptor

    def settimeout(self, seconds: float | None) -> None:
        self._timeout = seconds

    def gettimeout(self) -> float | None:
        return self._timeout

    def setblocking(self, blocks: bool) -> None:
        self._timeout = None if blocks else 0.0

    def getblocking(self) -> bool:
        return self._timeout != 0

    def setsockopt(self, *_: object) -> None:
        """No option makes a difference to a simulated connection."""

    def getsockopt(self, _level: int, option: int, *_: object) -> int:
        return 2**17 if option in (socket.SO_SNDBUF, socket.SO_RCVBUF) else 0

    def getsockname(self) -> tuple[str, int]:
        return (LOOPBACK, 49000 + self._descriptor)

    def getpeername(self) -> tuple[str, int]:
        if self._address is None:
            raise _error(errno.ENOTCONN)
        return self._address

    def bind(self, *_: object) -> NoReturn:
        host.stop("unsupported", "listening")

    listen = accept = bind

    def connect(self, address: tuple[str, int]) -> None:
        name, port = self._address = address[:2]
        self._id = host.connect(_names.get(name, name), port)

    def send(self, data: bytes, _flags: int = 0) -> int:
        if self._peer is not None:
            self._peer._from_peer += data
        else:
            host.tell(host.WRITE, self._connection(), payload=data)
        return len(data)

    def sendall(self, data: bytes, _flags: int = 0) -> None:
        self.send(data)

    def recv(self, most: int, _flags: int = 0) -> bytes:
        if self._timeout != 0 and not wait_for([self], [], [], self._timeout)[0]:
            raise TimeoutError("timed out")
        if self._peer is not None:
            if not self.is_readable():
                raise _error(errno.EAGAIN)
            taken = bytes(self._from_peer[:most])
            del self._from_peer[:most]
            return taken
        reply = host.ask(host.READ, self._connection(), most)
        if reply[0] == host.IS_EMPTY:
            raise BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable")
        if reply[0] == host.IS_REFUSED:
            raise _error(errno.ECONNREFUSED)
        return reply[1:]

    def shutdown(self, _how: int) -> None:
        """`close` follows, and ends the connection."""

    def close(self) -> None:
        if _open.pop(self._descriptor, None) and self._id is not None:
            host.tell(host.CLOSE, self._id)
        self._descriptor = -1

    def is_readable(self) -> bool:
        if self._peer is not None:
            return bool(self._from_peer) or self._peer._descriptor == -1
        return self._id is not None and host.ask(host.IS_READABLE, self._id) == b"\1"

    def _connection(self) -> int:
        if self._descriptor == -1:
            raise _error(errno.EBADF)
        if self._id is None:
            raise _error(errno.ENOTCONN)
        return self._id


def _socket_of(waited: Any) -> Socket:
    descriptor = waited if isinstance(waited, int) else waited.fileno()
    if descriptor == 0:
        host.stop("unsupported", "input")
    if descriptor not in _open:
        raise _error(errno.EBADF)
    return _open[descriptor]


def wait_for(
    reading: Iterable[Any], writing: Iterable[Any], _failing: Iterable[Any], seconds: float | None = None
) -> tuple[list[Any], list[Any], list[Any]]:
    """`select.select`. A socket can always be written to."""
    sockets = [(waited, _socket_of(waited)) for waited in reading]
    readable, writable = [waited for waited, one in sockets if one.is_readable()], list(writing)
    if readable or writable:
        return readable, writable, []
    if seconds != 0 or _polls.is_spinning():
        host.wait([one._id for _, one in sockets if one._id is not None], seconds)
    return [waited for waited, one in sockets if one.is_readable()], [], []


class _Polls:
    """A look that does not wait takes no time, but a program that keeps looking must let time pass."""

    MOST_AT_ONCE = 8
    at = 0
    count = 0

    def is_spinning(self) -> bool:
        now = time.monotonic_ns()
        self.at, self.count = now, self.count + 1 if now == self.at else 1
        return self.count > self.MOST_AT_ONCE


_polls = _Polls()


def _pair(*_: object) -> tuple[Socket, Socket]:
    one, other = Socket(), Socket()
    one._peer, other._peer = other, one
    return one, other


def _address_of(name: str) -> str:
    """Any name resolves, and the host decides what answers at it."""
    if name.replace(".", "").isdigit():
        return name
    known = (address for address, other in _names.items() if other == name)
    address = next(known, f"10.0.{len(_names) // 256}.{len(_names) % 256}")
    _names[address] = name
    return address


def _resolve(host: str | None, port: int | str | None, *_: object, **__: object) -> list[Any]:
    address = (_address_of(host or "localhost"), int(port or 0))
    return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", address)]


def _pack_address(_family: int, address: str) -> bytes:
    try:
        return bytes(map(int, address.split(".")))
    except ValueError:
        raise OSError("illegal IP address string passed to inet_pton") from None


def install() -> None:
    vars(socket).update(
        socket=Socket,
        socketpair=_pair,
        getaddrinfo=_resolve,
        gethostbyname=_address_of,
        gethostname=lambda: "warren",
        getfqdn=lambda name="": name or "warren",
        inet_pton=_pack_address,
    )
    for faster in ("poll", "epoll"):
        vars(select).pop(faster, None)
    vars(select).update(select=wait_for)
    vars(selectors).update(DefaultSelector=selectors.SelectSelector)
    setattr(selectors.SelectSelector, "_select", staticmethod(wait_for))  # noqa: B010
