"""Stands in for pika and prints each call. A consumer gets two messages, and then the process ends."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

URLParameters = str
BasicProperties = dict
exceptions = SimpleNamespace(AMQPError=ConnectionError)


class BlockingConnection:
    def __init__(self, url: str) -> None:
        self.on_message: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def __getattr__(self, method: str) -> Any:
        return lambda *arguments, **named: print("CALL", json.dumps([method, arguments, named]))

    def channel(self) -> Self:
        return self

    def basic_consume(self, queue: str, on_message: Any) -> None:
        self.on_message = on_message

    def start_consuming(self) -> None:
        names = ["message_id", "content_type", "delivery_mode", "priority", "correlation_id"]
        properties = SimpleNamespace(reply_to="caller", **dict.fromkeys(names))
        for body in [b"harmless", Path("poison.txt").read_bytes()]:
            self.on_message(self, SimpleNamespace(redelivered=False, delivery_tag=1), properties, body)
        sys.exit(0)
