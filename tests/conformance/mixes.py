"""Random walks that mix the features which `walk.py` keeps apart."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from walk import BIND_OR_UNBIND, WORKERS, Walk
from wire import Json

Options = dict[str, list[Any]]

PRIORITIES: Options = {"priority": [0, 1, 4, 5, 9]}
LIMITS: Options = {
    "x-max-length": [0, 1, 2, 3, 5],
    "x-max-length-bytes": [5, 9, 14],
    "x-overflow": ["drop-head", "reject-publish", "reject-publish", "reject-publish-dlx"],
}
TO_DEAD = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead"}
OF_TYPE: dict[str, Options] = {
    "classic": {"x-max-priority": [0, 2, 9], "x-single-active-consumer": [True, False]},
    "quorum": {"x-delivery-limit": [0, 1, 2, -1], "x-single-active-consumer": [True, False]},
}

# Deadlines fall midway between the phases of a walk, each of which takes a few real seconds.
PHASE_MS = 16_000
DURATIONS = [PHASE_MS // 2, PHASE_MS * 3 // 2]


def any_queue(w: Walk, name: str, arguments: Json, kind: str | None = None) -> None:
    kind = kind or w.pick("classic", "quorum")
    arguments = {"x-queue-type": kind} | w.some(0.4, OF_TYPE[kind]) | arguments
    # With both, RabbitMQ can make a consumer of a closed channel active, which Warren does not imitate.
    if arguments.get("x-single-active-consumer") and arguments.get("x-delivery-limit", -1) >= 0:
        del arguments["x-delivery-limit"]
    w.queue(name, arguments)


def work_and_dead(w: Walk, arguments: Json, kind: str | None = None) -> None:
    any_queue(w, "work", arguments, kind)
    w.queue("dead", {"x-queue-type": w.pick("classic", "classic", "quorum")})


def publish_work(w: Walk, client: str = "pub") -> None:
    w.publish("work", conn=client, **w.some(0.5, PRIORITIES | {"delivery_mode": [1, 2]}))


def limits(w: Walk) -> None:
    """Length limits with priorities, several publishers, purges and both dead-letter strategies."""
    kind = w.pick("quorum", "quorum", "classic")
    strategy = w.some(0.4 if kind == "quorum" else 0, {"x-dead-letter-strategy": ["at-least-once"]})
    work_and_dead(w, w.some(0.65, LIMITS) | w.pick(TO_DEAD, TO_DEAD, {}) | strategy, kind)
    w.modes["pub/2"] = "confirm.select"
    for _ in range(9):
        w.work(5, lambda: publish_work(w, w.pick("pub", "pub", "pub/2")), priorities=True)
        if w.chance(0.12):
            w.do("admin", "queue.purge", queue="work")
        elif w.chance(0.2):
            w.do("pub/2", "channel.close")
        elif w.chance(0.2):
            w.do("probe", "basic.get", queue="work", no_ack=True)
    w.drain()


def ttl(w: Walk) -> None:
    """Messages expire while consumers hold and requeue them."""
    work_and_dead(
        w, w.some(0.5, {"x-message-ttl": [0, *DURATIONS]}) | w.some(0.15, LIMITS) | w.pick(TO_DEAD, {})
    )
    for worker in WORKERS:
        w.do(worker, "basic.qos", prefetch_count=1)
    w.count("work")
    expirations: Options = {"expiration": [str(ms) for ms in (0, *DURATIONS)]}
    for _ in range(3):
        w.work(11, lambda: w.publish("work", **w.some(0.6, expirations | PRIORITIES)))
        w.play({"op": "clock.advance", "ms": PHASE_MS})
        w.count("work")
    w.drain()


def policies(w: Walk) -> None:
    """Policies come and go under a working queue that has arguments of its own."""
    work_and_dead(w, w.some(0.25, LIMITS) | w.pick(TO_DEAD, {}, {}))
    keys: Options = {key[2:]: values for key, values in LIMITS.items()}
    rare: Options = {
        "delivery-limit": [0, 1, -1],
        "message-ttl": [0],
        "queue-mode": ["lazy"],
        "dead-letter-strategy": ["at-least-once", "at-most-once"],
    }
    in_force: set[int] = set()
    for _ in range(7):
        priority = w.pick(0, 1, 2)
        if priority in in_force and w.chance(0.5):
            in_force.remove(priority)
            w.play({"op": "policy.clear", "name": f"p{priority}"})
        else:
            in_force.add(priority)
            target = {key[2:]: value for key, value in w.pick(TO_DEAD, {}).items()}
            w.play(
                {
                    "op": "policy.set",
                    "name": f"p{priority}",
                    "priority": priority,
                    "pattern": w.pick("^work$", "or", "^(?!dead)", r"(?i)^W\w{3}", "(?<!d)$", "^nothing"),
                    "apply-to": w.pick("all", "queues", "queues", "classic_queues", "quorum_queues"),
                    "definition": w.some(0.5, keys) | w.some(0.12, rare) | target or {"max-length": 4},
                }
            )
        w.work(7, lambda: publish_work(w))
    w.drain()


def subscribe(w: Walk, client: str, tags: dict[str, str], reuse: bool, **fields: Any) -> None:
    """Starts or cancels one of a channel's four consumers. With `reuse`, a new one takes the old one's tag."""
    slot = w.pick("a", "b", "c10", "c9")
    if slot in tags:
        w.do(client, "basic.cancel", consumer_tag=tags.pop(slot))
        return
    tag = slot if reuse else w.name(slot)
    if w.do(client, "basic.consume", queue="work", consumer_tag=tag, **fields)[0]["frame"] != "channel.close":
        tags[slot] = tag


def channels(w: Walk) -> None:
    """Several consumers to a channel and channels to a connection, with recover, global qos and exclusivity."""
    kind = w.pick("classic", "classic", "quorum")
    single = w.chance(0.25)
    work_and_dead(w, TO_DEAD | {"x-single-active-consumer": single}, kind)
    # RabbitMQ loses a quorum standby that reuses a tag, which Warren does not imitate.
    reuse = kind == "classic" or not single
    clients = ["w1", "w1/2", "w2"]
    tags: dict[str, dict[str, str]] = {}
    for _ in range(55):
        client, roll = w.pick(*clients), w.random.random()
        if not w.is_open(client):
            tags[client] = {}
            w.do(client, "basic.qos", prefetch_count=w.pick(1, 2, 3))
        elif roll < 0.3:
            publish_work(w)
        elif roll < 0.55 and w.held.get(client):
            w.settle_one(client)
        elif roll < 0.76:
            priority = w.some(0.25, {"x-priority": [-1, 1]})
            subscribe(w, client, tags[client], reuse, exclusive=w.chance(0.08), arguments=priority)
        elif roll < 0.86:
            w.do(
                client,
                "basic.qos",
                prefetch_count=w.pick(0, 1, 2, 3),
                global_qos=kind == "classic" and w.chance(0.7),
            )
        elif roll < 0.91:
            w.do(client, "basic.get", queue="work", no_ack=w.chance(0.2))
        elif roll < 0.95:
            w.held.pop(client, None)
            w.do(client, "basic.recover", requeue=True)
        elif roll < 0.97:
            w.do(client, "channel.close")
        else:
            w.count("work")
    w.do("w1/2", "channel.close")
    w.drain()


def transactions(w: Walk) -> None:
    """Publishers and workers that commit and roll back."""
    work_and_dead(w, w.some(0.2, LIMITS) | TO_DEAD)
    w.modes |= dict.fromkeys(["pub", "w1", "w2"], "tx.select")
    for _ in range(14):
        before = {worker: list(held) for worker, held in w.held.items()}
        w.work(3, lambda: w.publish(w.pick("work", "work", "work", "nowhere")))
        for client in ("pub", w.pick("w1", "w2")):
            if w.chance(0.7):
                w.do(client, "tx.commit")
            elif w.chance(0.5):
                w.do(client, "tx.rollback")
                if client in w.held:
                    w.held[client] = sorted({*w.held[client], *before.get(client, [])})
    w.drain()


def chains(w: Walk) -> None:
    """Queues that dead-letter to each other, in chains and cycles, with copies by CC and BCC."""
    names = ["work", "a", "b"]
    w.do("admin", "exchange.declare", exchange="x", type=w.pick("direct", "topic"))
    for name in names:
        target = {"x-dead-letter-exchange": w.pick("", "x", "x", "x", "missing")}
        key = w.some(0.85, {"x-dead-letter-routing-key": names})
        fate = w.pick({}, {"x-max-length": w.pick(0, 1, 2)}, {"x-message-ttl": 0} if name != "work" else {})
        any_queue(w, name, target | key | fate)
        w.do("admin", "queue.bind", queue=name, exchange="x", routing_key=name)
    for _ in range(26):
        if w.chance(0.4):
            copies = w.some(
                0.2, {"CC": [["c1"], ["c1", 7]], "BCC": [["b1"], ["c1"]], "x-first-death-queue": ["mine"]}
            )
            properties: Json = w.some(0.2, {"expiration": ["900000", "0900000"]}) | (
                {"headers": copies} if copies else {}
            )
            w.publish(w.pick(*names), w.pick("", "x"), **properties)
        elif got := w.do("w1", "basic.get", queue=w.pick(*names))[0].get("delivery_tag"):
            w.do("w1", "basic.reject", delivery_tag=got, requeue=w.chance(0.25))
    w.drain()


ODD_VALUES = [-1, 0, 1, 3, 256, 2**33, 315_360_000_001, "1", "", "lazy", True, None, ["a", 1], {"k": "v"}]
QUEUE_ARGUMENTS: Options = {
    "x-expires": [900000],
    "x-message-ttl": [900000],
    "x-dead-letter-exchange": ["e"],
    "x-dead-letter-routing-key": ["k"],
    "x-dead-letter-strategy": ["at-least-once"],
    "x-max-length": [5],
    "x-max-length-bytes": [50],
    "x-max-in-memory-length": [5],
    "x-max-priority": [255],
    "x-overflow": ["drop-head"],
    "x-queue-mode": ["default"],
    "x-queue-version": [2],
    "x-single-active-consumer": [False],
    "x-quorum-initial-group-size": [1],
    "x-delivery-limit": [5],
    "x-max-age": ["1D"],
    "x-consumer-timeout": [900000],
    "x-queue-leader-locator": ["balanced"],
    "x-queue-master-locator": ["random"],
    "x-custom": ["mine"],
}


def arguments(w: Walk) -> None:
    """Arguments and properties of the wrong type, out of range, or meant for another kind of queue."""

    def table(options: Options, most: int) -> Json:
        keys = sorted(w.random.sample(sorted(options), w.random.randint(0, most)))
        return {key: w.pick(*(ODD_VALUES if w.chance(0.45) else options[key])) for key in keys}

    w.queue("work", {"x-queue-type": w.pick("classic", "quorum")})
    for _ in range(24):
        roll = w.random.random()
        if roll < 0.55:
            chosen = table(QUEUE_ARGUMENTS, 3) | w.some(
                0.6, {"x-queue-type": ["classic", "quorum", "quorum", "fast", 1]}
            )
            if chosen.get("x-expires") in (1, 3, 256):
                del chosen["x-expires"]
            w.do("a1", "queue.declare", queue=w.pick("q", "r", w.name("n")), durable=True, arguments=chosen)
        elif roll < 0.65:
            chosen = table({"alternate-exchange": ["e"], "other": [1]}, 2)
            w.do(
                "a1", "exchange.declare", exchange=w.pick("e", w.name("e")), type="headers", arguments=chosen
            )
        elif roll < 0.75:
            w.do(
                "a1",
                "queue.bind",
                queue="work",
                exchange="amq.match",
                arguments=table({"x-match": ["any"], "k": [1]}, 2),
            )
        elif roll < 0.85:
            chosen = table(
                {"x-priority": [1], "x-stream-offset": ["first"], "x-cancel-on-ha-failover": [True]}, 2
            )
            w.do("a1", "basic.consume", queue="work", consumer_tag=w.name("c"), no_ack=True, arguments=chosen)
            w.do("a1", "channel.close")
        else:
            expiration = w.some(
                0.5, {"expiration": ["", "+900000", "9e5", "1.5", " 9", "-", "315360000001", "9" * 30]}
            )
            headers = table({"CC": [["work"]], "BCC": [[]], "k": [1]}, 2)
            w.publish(
                "", "amq.match", headers=headers, **expiration, **w.some(0.2, {"user_id": ["guest", ""]})
            )
    w.drain()


def lifetimes(w: Walk) -> None:
    """Exclusive, auto-delete and server-named queues, auto-delete exchanges, and deletes under consumers."""
    queues, exchanges = ["q", "q", "r", ""], ["a", "b", "c"]
    for _ in range(50):
        client, roll, queue = w.pick("w1", "w1", "w2"), w.random.random(), w.pick(*queues)
        if roll < 0.17:
            quorum = queue == "r" and {"durable": True, "arguments": {"x-queue-type": "quorum"}}
            flags = quorum or {"exclusive": w.chance(0.25), "auto_delete": w.chance(0.6)}
            w.do(client, "queue.declare", queue=queue or "s\n", **flags)
        elif roll < 0.3:
            w.do(
                client,
                "exchange.declare",
                exchange=w.pick(*exchanges),
                type="fanout",
                auto_delete=w.chance(0.85),
            )
        elif roll < 0.42:
            w.do(client, w.pick(*BIND_OR_UNBIND), queue=queue, exchange=w.pick(*exchanges))
        elif roll < 0.5:
            verb = w.pick("exchange.bind", "exchange.bind", "exchange.unbind")
            w.do("admin", verb, source=w.pick(*exchanges), destination=w.pick(*exchanges))
        elif roll < 0.62 and client not in w.consuming:
            tag = w.name("c")
            if w.do(client, "basic.consume", queue=queue, consumer_tag=tag)[0]["frame"] == "basic.consume-ok":
                w.consuming[client] = tag
        elif roll < 0.62:
            w.do(client, "basic.cancel", consumer_tag=w.consuming[client])
        elif roll < 0.78:
            w.publish(w.pick("q", "r", "s"), w.pick("", "", *exchanges))
        elif roll < 0.84 and w.held.get(client):
            w.settle_one(client)
        elif roll < 0.88:
            w.do(client, "basic.get", queue=queue)
        elif roll < 0.94:
            w.do(client, "queue.delete", queue=queue, if_unused=w.chance(0.2), if_empty=w.chance(0.2))
        elif roll < 0.96:
            w.do("admin", "exchange.delete", exchange=w.pick(*exchanges), if_unused=w.chance(0.3))
        elif w.is_open(client):
            w.play({"op": "connection.close", "conn": client})
    for exchange in exchanges:
        w.do("probe", "exchange.declare", exchange=exchange, passive=True)
    w.queues = ["q", "r", "s"]
    w.drain()


def restart_mix(w: Walk) -> None:
    """A restart under priorities, limits, dead letters and auto-delete."""
    work_and_dead(w, w.some(0.25, LIMITS) | TO_DEAD)
    w.do(
        "admin",
        "exchange.declare",
        exchange="x",
        type="fanout",
        durable=w.chance(0.5),
        auto_delete=w.chance(0.7),
    )
    w.do("admin", "queue.declare", queue="side", durable=w.chance(0.6), auto_delete=w.chance(0.6))
    w.do("admin", "queue.bind", queue="side", exchange="x")
    if w.chance(0.6):
        w.do("admin", "basic.consume", queue="side", consumer_tag="side")
    w.publish("side", delivery_mode=2)
    persistent = w.chance(0.5)
    w.work(
        22,
        lambda: w.publish("work", delivery_mode=2 if persistent else w.pick(1, 2), **w.some(0.5, PRIORITIES)),
    )
    for worker in [worker for worker in WORKERS if w.is_open(worker)][1:]:
        w.play({"op": "connection.drop", "conn": worker})
    w.play({"op": "broker.restart"})
    w.do("probe", "exchange.declare", exchange="x", passive=True)
    # Once transient messages are lost, `redelivered` depends on which of them had been paged to disk.
    w.work(10 if persistent else 0, lambda: publish_work(w))
    w.queues.append("side")
    w.drain()


MIXES: dict[str, Callable[[Walk], None]] = {
    family.__name__.replace("_", "-"): family
    for family in (limits, ttl, policies, channels, transactions, chains, arguments, lifetimes, restart_mix)
}
