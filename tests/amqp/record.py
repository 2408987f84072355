"""Sends bytes that no client library would send, and prints what RabbitMQ answers.

`./dev oracle python3 tests/amqp/record.py` prints the lines of `cases.jsonl`. Each case is a list of steps. A step
has the bytes that were sent, the frames that came back, and whether the broker then hung up.
"""

from __future__ import annotations

import json
import os
import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from typing import Any

PORT = int(os.environ.get("WARREN_AMQP_PORT", "5772"))
QUIET_SECONDS = 0.7
# RabbitMQ waits three seconds before it hangs up on a client that it cannot answer.
LAST_QUIET_SECONDS = 4.5


def frame(kind: int, channel: int, payload: bytes, end: int = 0xCE) -> bytes:
    return struct.pack(">BHI", kind, channel, len(payload)) + payload + bytes([end])


def method(channel: int, class_id: int, method_id: int, *fields: bytes) -> bytes:
    return frame(1, channel, struct.pack(">HH", class_id, method_id) + b"".join(fields))


def short(text: bytes) -> bytes:
    return bytes([len(text)]) + text


def long(text: bytes) -> bytes:
    return struct.pack(">I", len(text)) + text


def table(*fields: tuple[bytes, bytes]) -> bytes:
    return long(b"".join(short(key) + value for key, value in fields))


def start_ok(mechanism: bytes = b"PLAIN", response: bytes = b"\0guest\0guest", *capabilities: bytes) -> bytes:
    properties = table((b"capabilities", b"F" + table(*((name, b"t\1") for name in capabilities))))
    return method(0, 10, 11, properties, short(mechanism), long(response), short(b"en_US"))


def tune_ok(channel_max: int = 2047, frame_max: int = 131072, heartbeat: int = 0) -> bytes:
    return method(0, 10, 31, struct.pack(">HIH", channel_max, frame_max, heartbeat))


def open_vhost(name: bytes = b"/") -> bytes:
    return method(0, 10, 40, short(name), b"\0\0")


def open_channel(channel: int = 1) -> bytes:
    return method(channel, 20, 10, b"\0")


def declare(queue: bytes, flags: int = 0b100, arguments: bytes = table()) -> bytes:
    """Exclusive, unless `flags` says otherwise."""
    return method(1, 50, 10, b"\0\0", short(queue), bytes([flags]), arguments)


def publish(key: bytes = b"", exchange: bytes = b"", mandatory: bool = False) -> bytes:
    return method(1, 60, 40, b"\0\0", short(exchange), short(key), bytes([mandatory]))


def header(size: int, properties: bytes = b"\0\0", class_id: int = 60) -> bytes:
    return frame(2, 1, struct.pack(">HHQ", class_id, 0, size) + properties)


def body(content: bytes) -> bytes:
    return frame(3, 1, content)


def get(queue: bytes) -> bytes:
    return method(1, 60, 70, b"\0\0", short(queue), b"\1")


def consume(queue: bytes, flags: int) -> bytes:
    return method(1, 60, 20, b"\0\0", short(queue), short(b"tag"), bytes([flags]), table())


def round_trip(queue: bytes, properties: bytes, content: bytes = b"x") -> list[bytes]:
    return [
        *READY,
        declare(queue),
        publish(queue) + header(len(content), properties) + body(content),
        get(queue),
    ]


def with_headers(*fields: tuple[bytes, bytes]) -> bytes:
    return b"\x20\0" + table(*fields)


HELLO = b"AMQP\0\0\x09\1"
TELL_ME = b"authentication_failure_close"
OPEN = [HELLO, start_ok(), tune_ok() + open_vhost()]
READY = [*OPEN, open_channel()]
CLOSE_FIELDS = b"\0\xc8\0\0\0\0\0"
AMQPLAIN = table((b"LOGIN", b"S" + long(b"guest")), (b"PASSWORD", b"S" + long(b"guest")))[4:]
EVERY_TYPE = [
    (b"t", b"t\1"),
    (b"b", b"b\xff"),
    (b"B", b"B\xff"),
    (b"s", b"s\xff\xfe"),
    (b"u", b"u\xff\xfe"),
    (b"I", b"I\xff\xff\xff\xfd"),
    (b"i", b"i\xff\xff\xff\xfd"),
    (b"l", b"l" + struct.pack(">q", 5)),
    (b"L", b"L" + struct.pack(">q", -(2**40))),
    (b"f", b"f" + struct.pack(">f", 0.1)),
    (b"d", b"d" + struct.pack(">d", 2.0)),
    (b"D", b"D\2\0\0\1\x3a"),
    (b"S", b"S" + long(b"\xff\xef\x9e\x80 text")),
    (b"x", b"x" + long(b"\0\1\xff")),
    (b"T", b"T" + struct.pack(">Q", 1_700_000_000)),
    (b"V", b"V"),
    (b"A", b"A" + long(b"b\1V" + b"S" + long(b"a"))),
    (b"F", b"F" + table((b"z", b"b\1"), (b"a", b"b\2"), (b"z", b"V"))),
]
EVERY_PROPERTY = b"".join(
    [
        *(b"\xff\xfc", short(b"a/b"), short(b"gzip"), table(), b"\2\7", short(b"\xff\xfe\0"), short(b"back")),
        *(
            short(b"60000"),
            short(b"id"),
            struct.pack(">Q", 7),
            short(b"kind"),
            short(b"guest"),
            short(b"app"),
        ),
        short(b"cluster"),
    ]
)


def ttl(value: bytes) -> bytes:
    return table((b"x-message-ttl", value))


def headers_binding(queue: bytes, bound: bytes, sent: bytes) -> list[bytes]:
    bind = method(1, 50, 20, b"\0\0", short(queue), short(b"amq.headers"), b"\0\0", table((queue, bound)))
    message = publish(exchange=b"amq.headers") + header(0, with_headers((queue, sent)))
    return [*READY, declare(queue), bind, message, get(queue)]


CASES: dict[str, list[bytes]] = {
    "http-request": [b"GET / HTTP/1.1\r\n\r\n"],
    "version-0-8": [b"AMQP\1\1\x08\0"],
    "version-0-9": [b"AMQP\1\1\0\x09", start_ok()],
    "version-0-10": [b"AMQP\0\0\x0a\0"],
    "amqplain": [HELLO, start_ok(b"AMQPLAIN", AMQPLAIN), tune_ok() + open_vhost()],
    "plain-with-identity": [HELLO, start_ok(b"PLAIN", b"guest\0guest\0guest")],
    "wrong-password": [HELLO, start_ok(b"PLAIN", b"\0guest\0wrong", TELL_ME)],
    "wrong-password-untold": [HELLO, start_ok(b"PLAIN", b"\0guest\0wrong")],
    "wrong-user-amqplain": [HELLO, start_ok(b"AMQPLAIN", AMQPLAIN.replace(b"guest", b"other"), TELL_ME)],
    "malformed-plain": [HELLO, start_ok(b"PLAIN", b"guest", TELL_ME)],
    "unknown-mechanism": [HELLO, start_ok(b"EXTERNAL", b"", TELL_ME)],
    "open-before-start-ok": [HELLO, open_vhost()],
    "channel-before-open": [HELLO, start_ok(), tune_ok() + open_channel()],
    "close-before-open": [HELLO, start_ok(), tune_ok() + method(0, 10, 50, CLOSE_FIELDS)],
    "frame-max-too-low": [HELLO, start_ok(), tune_ok(frame_max=4095)],
    "frame-max-4096": [HELLO, start_ok(), tune_ok(frame_max=4096) + open_vhost()],
    "frame-max-too-high": [HELLO, start_ok(), tune_ok(frame_max=131073)],
    "frame-max-zero": [HELLO, start_ok(), tune_ok(frame_max=0)],
    "channel-max-too-high": [HELLO, start_ok(), tune_ok(channel_max=2048)],
    "channel-max-zero": [HELLO, start_ok(), tune_ok(channel_max=0)],
    "channel-max-reached": [HELLO, start_ok(), tune_ok(1) + open_vhost(), open_channel(9), open_channel(1)],
    "unknown-vhost": [HELLO, start_ok(), tune_ok() + open_vhost(b"nowhere")],
    "second-open": [*OPEN, open_vhost()],
    "close": [*READY, method(0, 10, 50, CLOSE_FIELDS), method(0, 10, 50, CLOSE_FIELDS)],
    "update-secret": [*OPEN, method(0, 10, 70, long(b"guest"), short(b"why"))],
    "channel-method-on-zero": [*OPEN, open_channel(0)],
    "connection-method-on-channel": [*READY, method(1, 10, 50, CLOSE_FIELDS)],
    "unopened-channel": [*OPEN, get(b"q"), method(0, 10, 51)],
    "unopened-channel-close-ok": [*OPEN, method(1, 20, 41)],
    "unasked-close-ok": [*READY, method(1, 20, 41)],
    "servers-method": [*READY, method(1, 50, 21)],
    "unknown-method": [*READY, method(1, 60, 999)],
    "access-request": [*READY, method(1, 30, 10, short(b"/data"), b"\0")],
    "recover-async": [*READY, method(1, 60, 100, b"\1"), method(1, 60, 100, b"\0")],
    "short-method": [*READY, method(1, 50, 10, b"\0")],
    "long-method": [*READY, method(1, 90, 10, b"\0")],
    "method-without-ids": [*READY, frame(1, 1, b"\0")],
    "name-not-utf8": [*READY, declare(b"\xff")],
    "unknown-frame-type": [*READY, frame(9, 1, b"abc")],
    "unknown-frame-type-long": [*READY, frame(9, 0, bytes(range(20)))],
    "heartbeat": [*READY, frame(8, 0, b""), get(b"heartbeat-missing")],
    "heartbeat-on-channel": [*READY, frame(8, 1, b"")],
    "body-on-zero": [*READY, frame(3, 0, b'hello\n"')],
    "wrong-end-marker": [*READY, frame(1, 1, b"\0\x5a\0\x0a", end=0)],
    "frame-too-large": [*READY, struct.pack(">BHI", 3, 1, 131073)],
    "frame-too-large-before-tuning": [HELLO, struct.pack(">BHI", 1, 0, 8193)],
    "body-without-method": [*READY, body(b"x")],
    "method-for-header": [*READY, publish() + publish()],
    "header-of-other-class": [*READY, publish() + header(1, class_id=50)],
    "method-for-body": [*READY, publish() + header(1) + publish()],
    "body-too-long": [*READY, publish() + header(1) + body(b"xx"), publish()],
    "short-properties": [*READY, publish() + header(0, b"\x80\0")],
    "unknown-field-type": [*READY, declare(b"unknown-field-type", arguments=table((b"k", b"?")))],
    "closing-channel-discards": [
        *READY,
        get(b"closing-missing") + publish() + header(1) + body(b"x") + get(b"q"),
        method(1, 20, 40, CLOSE_FIELDS),
        method(1, 20, 41) + open_channel(),
    ],
    "no-wait": [
        *READY,
        declare(b"no-wait", 0b10100) + consume(b"no-wait", 0b1010) + method(1, 85, 10, b"\1"),
        method(1, 60, 30, short(b"tag"), b"\1") + method(1, 50, 30, b"\0\0", short(b"no-wait"), b"\1"),
        declare(b"no-wait"),
        declare(b"no-wait-missing", 0b10001),
    ],
    "cancel-untold": [
        *READY,
        declare(b"untold"),
        consume(b"untold", 0),
        method(1, 50, 40, b"\0\0\6untold\0"),
    ],
    "cancel-told": [
        *(HELLO, start_ok(b"PLAIN", b"\0guest\0guest", b"consumer_cancel_notify"), *READY[2:]),
        *(declare(b"told"), consume(b"told", 0), method(1, 50, 40, b"\0\0\4told\4")),
    ],
    "every-type": round_trip(b"every-type", with_headers(*EVERY_TYPE), bytes(range(256))),
    "every-property": round_trip(b"every-property", EVERY_PROPERTY),
    "repeated-header": round_trip(b"repeated", with_headers((b"k", b"b\1"), (b"k", b"b\2"))),
    "key-not-utf8": [*READY, publish(b"\xff", mandatory=True) + header(0)],
    "body-across-frames": [
        *(HELLO, start_ok(), tune_ok(frame_max=8192) + open_vhost(), open_channel(), declare(b"across")),
        publish(b"across") + header(8190) + body(b"a") + body(b"") + body(b"b" * 8189),
        get(b"across"),
    ],
    "integer-widths-are-equivalent": [
        *READY,
        declare(b"widths", arguments=ttl(b"b\5")),
        declare(b"widths", arguments=ttl(b"l" + struct.pack(">q", 5))),
        declare(b"widths", arguments=ttl(b"s\0\6")),
    ],
    "refusal-names-the-width": [*READY, declare(b"named"), declare(b"named", arguments=ttl(b"s\0\6"))],
    "timestamp-is-no-ttl": [*READY, declare(b"stamp", arguments=ttl(b"T" + struct.pack(">Q", 5)))],
    "headers-match-across-widths": headers_binding(b"match-widths", b"b\5", b"l" + struct.pack(">q", 5)),
    "headers-match-text-and-bytes": headers_binding(b"match-bytes", b"S" + long(b"a"), b"x" + long(b"a")),
    "headers-match-across-floats": headers_binding(
        b"match-floats", b"f\x3f\0\0\0", b"d" + struct.pack(">d", 0.5)
    ),
}


def describe(received: bytes) -> list[str]:
    """Frames in hex. `connection.start` names the product and the host, so only its version is kept."""
    if received.startswith(b"AMQP"):
        return [received.hex()]
    frames = []
    while received:
        end = 8 + struct.unpack(">I", received[3:7])[0]
        whole, received = received[:end], received[end:]
        frames.append(whole[7:13].hex() if whole[0] == 1 and whole[7:11] == b"\0\x0a\0\x0a" else whole.hex())
    return frames


def play(name: str) -> dict[str, Any]:
    steps = []
    with socket.create_connection(("127.0.0.1", PORT)) as peer:
        for number, sent in enumerate(CASES[name], 1):
            peer.settimeout(LAST_QUIET_SECONDS if number == len(CASES[name]) else QUIET_SECONDS)
            received, hung_up = b"", True
            try:
                peer.sendall(sent)
                while more := peer.recv(1 << 16):
                    received += more
            except TimeoutError:
                hung_up = False
            except ConnectionError:
                pass
            steps.append({"send": sent.hex(), "expect": describe(received), "hangs_up": hung_up})
            if hung_up:
                break
    return {"case": name, "steps": steps}


if __name__ == "__main__":
    with ThreadPoolExecutor(len(CASES) // 2) as pool:
        for case in pool.map(play, CASES):
            print(json.dumps(case))
