"""Seeded random walks on streams.

Each publish is confirmed before the next, so each is a chunk of its own. A walk never asks how many messages a
stream has, because RabbitMQ's answer is up to five seconds old.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from walk import WORKERS, Walk
from wire import Json

READERS = [*WORKERS, "w1/2"]
OFFSETS: list[Any] = ["first", "first", "first", "last", "next", 0, 1, 3, 6, 12, 500, -1, "1h", "2D"]
FILTER_VALUES = ["eu", "us", "asia", ""]
PROPERTIES: dict[str, list[Any]] = {
    "delivery_mode": [1, 2],
    "priority": [0, 3],
    "message_id": ["a", ""],
    "expiration": ["0", "600000"],
    "reply_to": ["replies", "a b"],
    "type": ["t"],
    "timestamp": [1700000000],
    "content_type": ["text/plain"],
    "app_id": ["app"],
    "headers": [{}, {"k": "v", "n": 1}, {"list": [1], "x-list": [1]}, {"t": {"a": 1}, "x-t": {"a": True}}],
}


def declare(w: Walk, arguments: Json) -> None:
    w.do(
        "admin", "queue.declare", queue="log", durable=True, arguments={"x-queue-type": "stream"} | arguments
    )


def subscribe(w: Walk, reader: str, arguments: Json, tag: str) -> None:
    if w.chance(0.93):
        w.do(reader, "basic.qos", prefetch_count=w.pick(1, 1, 2, 3, 50))
    arguments = w.some(0.9, {"x-stream-offset": OFFSETS}) | w.some(0.02, {"x-priority": [1]}) | arguments
    flags = w.some(0.03, {"no_ack": [True], "exclusive": [True]})
    frames = w.do(reader, "basic.consume", queue="log", consumer_tag=tag, arguments=arguments, **flags)
    if any(seen["frame"] == "basic.consume-ok" for seen in frames):
        w.consuming[reader] = tag


def misuse(w: Walk, reader: str) -> None:
    op, fields = w.pick(
        ("basic.get", {"queue": "log"}),
        ("queue.purge", {"queue": "log"}),
        ("basic.qos", {"prefetch_count": 2, "global_qos": True}),
        ("queue.declare", {"queue": "log", "durable": True}),
    )
    w.do(reader, op, **fields)


def read(w: Walk, steps: int, publish: Callable[[], None], arguments: Callable[[], Json] = dict) -> None:
    """Readers come, go and settle while messages arrive. The last one reads all that is left."""
    for _ in range(steps):
        reader, roll = w.pick(*READERS), w.random.random()
        holders = [other for other in READERS if w.held.get(other)]
        if roll < 0.38:
            publish()
        elif roll < 0.66 and holders:
            w.settle_one(w.pick(*holders))
        elif roll > 0.98:
            misuse(w, reader)
        elif reader not in w.consuming:
            subscribe(w, reader, arguments(), w.pick("same", w.name("c")))
        elif roll > 0.93:
            subscribe(w, reader, arguments(), w.name(w.pick("a", "z")))
        elif roll > 0.89:
            w.held.pop(reader, None)
            w.do(reader, "basic.recover", requeue=True)
        elif roll > 0.84:
            w.do(reader, "basic.cancel", consumer_tag=w.consuming[reader])
        elif roll > 0.81:
            w.do(reader, "channel.close")
        elif roll > 0.78:
            w.play({"op": "connection.drop", "conn": reader.partition("/")[0]})
        else:
            publish()
    w.do("probe", "basic.qos", prefetch_count=500)
    w.do("probe", "basic.consume", queue="log", consumer_tag=w.name("d"), arguments={"x-stream-offset": 0})


def offsets(w: Walk) -> None:
    declare(w, {})

    def publish() -> None:
        if w.chance(0.03):
            w.do("admin", "queue.delete", queue="log", if_empty=w.chance(0.5))
            declare(w, {})
        w.publish("log", **w.some(0.2, PROPERTIES))

    read(w, 36, publish)


def filters(w: Walk) -> None:
    declare(w, w.some(0.4, {"x-stream-filter-size-bytes": [17, 255]}))

    def publish() -> None:
        w.publish("log", headers=w.some(0.8, {"x-stream-filter-value": FILTER_VALUES}))

    def arguments() -> Json:
        lists = [[w.pick(*FILTER_VALUES), w.pick(*FILTER_VALUES)], [w.name("v") for _ in range(300)]]
        options: dict[str, list[Any]] = {"x-stream-filter": [*FILTER_VALUES, *lists]}
        return w.some(0.9, options) | w.some(0.4, {"x-stream-match-unfiltered": [True, False]})

    read(w, 30, publish, arguments)


def retention(w: Walk) -> None:
    """Retention races with the first message of a new segment, so the limits lie where that message does not matter.

    A message that fills a segment is followed by another at once. RabbitMQ 4.2.5 crashes the channel of a reader that
    catches up in between, which Warren does not copy.
    """
    segment_bytes, messages_per_segment, limits = w.pick(
        (1600, 2, [500, 3700, 5700]), (2700, 3, [500, 2500, 5200])
    )
    declare(
        w, {"x-stream-max-segment-size-bytes": segment_bytes} | w.some(0.7, {"x-max-length-bytes": limits})
    )
    numbers = itertools.count(1)

    def publish() -> None:
        if w.chance(0.06):
            definition = {"max-length-bytes": w.pick(*limits)} | w.some(0.2, {"max-length": [1]})
            apply_to = w.pick("streams", "queues", "quorum_queues")
            w.play(
                {
                    "op": "policy.set",
                    "name": "p",
                    "pattern": "log",
                    "apply-to": apply_to,
                    "definition": definition,
                }
            )
        body = w.name("m").ljust(850, ".")
        w.do("pub", "basic.publish", exchange="", routing_key="log", properties={}, body=body)
        if next(numbers) % messages_per_segment == 0:
            publish()

    read(w, 40, publish)


def dead_letters(w: Walk) -> None:
    declare(w, {})
    w.do("admin", "exchange.declare", exchange="dlx", type="fanout")
    w.do("admin", "queue.bind", queue="log", exchange="dlx")
    w.queue("work", {"x-queue-type": w.pick("classic", "quorum"), "x-dead-letter-exchange": "dlx"})

    def publish() -> None:
        properties = w.some(0.2, PROPERTIES | {"expiration": ["600000"]})
        if w.chance(0.3):
            return w.publish(w.pick("", "k"), "dlx", **properties)
        w.publish("work", **properties)
        taken = w.do("taker", "basic.get", queue="work")
        w.do("taker", "basic.reject", delivery_tag=taken[0]["delivery_tag"])

    read(w, 20, publish)


STREAMS: dict[str, Callable[[Walk], None]] = {
    "stream-offsets": offsets,
    "stream-filters": filters,
    "stream-retention": retention,
    "stream-dead-letters": dead_letters,
}
