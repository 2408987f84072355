"""Looks at the real broker for the comparisons: probe.py COMMAND VHOST [QUEUE...] prints JSON."""

import base64
import json
import os
import sys
import urllib.request
from typing import Any

import pika


def manage(method: str, path: str) -> bytes:
    port = os.environ["WARREN_MANAGEMENT_PORT"]
    headers = {"Authorization": "Basic " + base64.b64encode(b"guest:guest").decode()}
    request = urllib.request.Request(f"http://127.0.0.1:{port}/api/{path}", headers=headers, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return bytes(response.read())


def drain(channel: Any, queue: str) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = []
    while True:
        method, properties, body = channel.basic_get(queue, auto_ack=True)
        if method is None:
            return messages
        given = {name: value for name, value in vars(properties).items() if value is not None}
        messages.append({"routing_key": method.routing_key, "body": body.decode(), "properties": given})


def answer(command: str, vhost: str, queues: list[str]) -> object:
    if command in ("PUT", "DELETE"):
        return manage(command, f"vhosts/{vhost}").decode()
    if command == "policies":
        return len(json.loads(manage("GET", f"policies/{vhost}")))
    url = f"amqp://guest:guest@127.0.0.1:{os.environ['WARREN_AMQP_PORT']}/{vhost}"
    with pika.BlockingConnection(pika.URLParameters(url)) as connection:
        channel: Any = connection.channel()
        if command == "fill":
            queue, count, size = queues
            for _ in range(int(count)):
                channel.basic_publish("", queue, b"x" * int(size))
            return None
        if command == "consumers":
            return channel.queue_declare(queues[0], passive=True).method.consumer_count
        if command == "drain":
            return drain(channel, queues[0])
        return [channel.queue_declare(queue, passive=True).method.message_count for queue in queues]


if __name__ == "__main__":
    print(json.dumps(answer(sys.argv[1], sys.argv[2], json.loads(sys.argv[3]))))
