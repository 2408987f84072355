"""Random walks over the consistent-hash and the delayed-message exchange."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from walk import Walk
from wire import Json

HASHED: list[Json] = [
    {},
    {},
    {"hash-header": "tenant"},
    {"hash-header": "tenant"},
    {"hash-header": "x-tenant"},
    {"hash-property": "message_id"},
    {"hash-property": "correlation_id"},
    {"hash-property": "timestamp"},
]
WEIGHTS = ["1", "1", "1", "2", "3", "7", "20", "+2", "03", "150", "0", "-1", "", "heavy", "1.5", " 1"]
QUEUES = ["p0", "p1", "p2", "p3", "p4"]


def text(w: Walk) -> str:
    stem: str = w.pick("", "k", "customer-", "größe.", "an order with a long name, ")
    return stem + str(w.random.randrange(10 ** w.pick(1, 3, 9))) if w.chance(0.95) else ""


def header_value(w: Walk, depth: int = 0) -> Any:
    number = w.random.randrange(2 ** w.pick(4, 27, 31, 50)) * w.pick(1, 1, -1)
    plain = w.pick(text(w), text(w), number, number, w.chance(0.5), None)
    if depth > 1 or w.chance(0.75):
        return plain
    items = [header_value(w, depth + 1) for _ in range(w.pick(1, 1, 2, 3) - depth)]
    # JSON does not keep the order of a table, so the names are in order.
    return items if w.chance(0.5) else {f"k{at}": item for at, item in enumerate(items)}


def publish_hashed(w: Walk, persistent: bool) -> None:
    names = [name for name in ("tenant", "x-tenant") if w.chance(0.85)]
    headers = {name: header_value(w) for name in names} | w.some(0.1, {"CC": [[text(w)]], "BCC": [[text(w)]]})
    ids: dict[str, list[Any]] = {"message_id": [text(w)], "correlation_id": [text(w)]}
    properties = w.some(0.85, ids | {"timestamp": [w.random.randrange(2**32)]})
    if headers:
        properties["headers"] = headers
    key, exchange = w.pick(("dying", ""), *[(text(w), name) for name in ("ring", "ring", "ring", "front")])
    if persistent:
        properties["delivery_mode"] = 2
    w.publish(key, exchange, **properties)


def hashing(restarts: bool) -> Callable[[Walk], None]:
    def family(w: Walk) -> None:
        def declare(name: str, kind: str, arguments: Json) -> None:
            w.do("admin", "exchange.declare", exchange=name, type=kind, durable=True, arguments=arguments)

        def declare_queue(name: str) -> None:
            exclusive = name == "p4"
            w.do(
                "owner" if exclusive else "admin",
                "queue.declare",
                queue=name,
                durable=name < "p3",
                exclusive=exclusive,
            )

        def change(group: str, verb: str, fields: Json) -> None:
            w.do("owner" if fields.get("queue") == "p4" else "admin", f"{group}.{verb}", **fields)

        def bind() -> None:
            source, key = w.pick("ring", "ring", "ring", "inner"), w.pick(*WEIGHTS)
            fields: Json = {"routing_key": key, "arguments": w.some(0.1, {"note": [1]})}
            if w.chance(0.2):
                bound.append(
                    ("exchange", {"source": source, "destination": w.pick("inner", "spare"), **fields})
                )
            else:
                bound.append(("queue", {"exchange": source, "queue": w.pick(*QUEUES), **fields}))
            change(bound[-1][0], "bind", bound[-1][1])

        # On a busy machine a confirm can miss its step. Returns and the queues' contents show every route.
        w.modes = {}
        bound: list[tuple[str, Json]] = []
        declare("ring", "x-consistent-hash", w.pick(*HASHED) | w.some(0.3, {"alternate-exchange": ["spare"]}))
        declare("inner", "x-consistent-hash", w.pick(*HASHED))
        declare("front", "fanout", {})
        declare("spare", "fanout", {})
        w.do("admin", "exchange.bind", source="front", destination="ring")
        w.queue("rest", {})
        w.do("admin", "queue.bind", queue="rest", exchange="spare")
        w.queue("dying", {"x-max-length": 0, "x-dead-letter-exchange": "ring"})
        for name in QUEUES:
            declare_queue(name)
        for _ in range(5):
            bind()
        for step in range(40):
            roll, (group, fields) = w.random.random(), w.pick(*bound)
            if restarts and step == 25:
                w.play({"op": "broker.restart"})
            elif roll < 0.7:
                publish_hashed(w, restarts)
            elif roll < 0.82:
                bind()
            elif roll < 0.93:
                change(group, w.pick("unbind", "unbind", "bind"), fields)
            elif roll < 0.96:
                name = w.pick(*QUEUES[:4])
                w.do("admin", "queue.delete", queue=name)
                declare_queue(name)
            elif roll < 0.98:
                name = w.pick("ring", "inner")
                w.do("admin", "exchange.delete", exchange=name)
                declare(name, "x-consistent-hash", w.pick(*HASHED))
            elif w.is_open("owner"):
                w.play({"op": "connection.close", "conn": "owner"})
                declare_queue("p4")
        w.do("owner", "basic.consume", queue="p4", consumer_tag="own", no_ack=True)
        w.queues += QUEUES[:4]
        w.drain()

    return family


def delaying(w: Walk) -> None:
    """Each round takes five seconds, and every delay ends midway between two rounds."""

    def declare() -> None:
        arguments = {"x-delayed-type": w.pick(*kinds)} | w.some(0.3, {"alternate-exchange": ["spare"]})
        w.do("admin", "exchange.declare", exchange="later", type="x-delayed-message", arguments=arguments)

    def bind(verb: str) -> None:
        fields = {"routing_key": w.pick("1", "2", "#"), "arguments": w.some(0.2, {"x-match": ["any"]})}
        w.do("admin", f"queue.{verb}", queue=w.pick("due", "also"), exchange="later", **fields)

    kinds = ["direct", "direct", "topic", "fanout", "headers", "x-consistent-hash"]
    declare()
    for name in ("front", "spare"):
        w.do("admin", "exchange.declare", exchange=name, type="fanout")
    w.do("admin", "exchange.bind", source="front", destination="later")
    for name in ("due", "also", "rest"):
        w.queue(name, {"x-queue-type": w.pick("classic", "quorum")})
    w.do("admin", "queue.bind", queue="rest", exchange="spare")
    w.queue("dying", {"x-max-length": 0, "x-dead-letter-exchange": "later", "x-dead-letter-routing-key": "1"})
    for _ in range(3):
        bind("bind")
    for _ in range(3):
        for _ in range(2):
            delay = w.pick(2500, 2500, "2500", "+2500", 0, -5, 2**32, True, None, [2500])
            key, exchange = w.pick(("dying", ""), ("1", "front"), ("1", "later"), ("2", "later"))
            # A void crashes whichever process routes it, and a queue that crashes is not modelled.
            w.publish(key, exchange if delay is not None else "later", headers={"x-delay": delay})
        if w.chance(0.25):
            w.do("admin", "exchange.delete", exchange="later")
            declare()
        bind(w.pick("bind", "bind", "unbind"))
        w.play({"op": "clock.advance", "ms": 5000})
    w.drain()


PLUGINS: dict[str, Callable[[Walk], None]] = {"hashing": hashing(False), "restart-hashing": hashing(True)}
if os.environ.get("WARREN_DELAYED_PLUGIN"):
    PLUGINS["delaying"] = delaying
