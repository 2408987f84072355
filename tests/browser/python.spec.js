// Python programs in the sandbox, against the broker of `serve`.
import { expect } from "./harness/index.js";
import { actsOf, callPrograms, test } from "./harness/processes.js";

const CONNECT = `import pika, sys, time
connection = pika.BlockingConnection(pika.ConnectionParameters(host="localhost"))
channel = connection.channel()
channel.queue_declare(queue="jobs", durable=True)
`;

const SENDER = `${CONNECT}channel.confirm_delivery()
for body in sys.argv[1:]:
    channel.basic_publish(exchange="", routing_key="jobs", body=body)
connection.close()
`;

const WORKER = `${CONNECT}def work(channel, method, properties, body):
    print("got", body.decode(), method.redelivered)
    try:
        time.sleep(2)
    finally:
        print("done")
    channel.basic_ack(method.delivery_tag)
channel.basic_qos(prefetch_count=1)
channel.basic_consume("jobs", work)
channel.start_consuming()
`;

test("a worker that crashes mid-work runs no finally block, and another gets its message", async ({ machine, page }) => {
  const [first, second] = [await machine.start("python", WORKER), await machine.start("python", WORKER)];
  expect(first.end.wait.line).toBe(14);
  const sender = await machine.start("python", SENDER, { args: ["résumé"] });
  expect([sender.end, sender.err]).toEqual([{ exit: { code: 0 } }, ""]);
  await machine.advance(1000);
  expect(first.end).toEqual({ wait: { until_ms: 2000, line: 8 } });
  await machine.crash(first);
  await machine.advance(5000);
  expect([first.out, second.out]).toEqual(["got résumé False\n", "got résumé True\ndone\n"]);
  expect(actsOf(second.turns, "write").at(-1).line).toBe(11);
  expect(machine.server.ledger().done).toBe(1);
  expect((await callPrograms(page, "replay", second.start, second.wakes)).turns).toEqual(second.turns);
});

test("pika's other ways of waiting work: select, asyncio, a generator and polling", async ({ machine }) => {
  for (const [open, loop] of [
    ["pika.SelectConnection(on_open_callback=opened)", "connection.ioloop.start()"],
    ["AsyncioConnection(on_open_callback=opened)", "connection.ioloop.run_forever()"],
  ]) {
    const source = `import pika, time
from pika.adapters.asyncio_connection import AsyncioConnection
began = time.monotonic()
def declared(frame):
    print(frame.method.queue, round(time.monotonic() - began))
    connection.ioloop.stop()
def opened(connection):
    connection.ioloop.call_later(3, lambda: connection.channel(on_open_callback=lambda it: it.queue_declare("q", durable=True, callback=declared)))
connection = ${open}
${loop}`;
    const { out, err, end } = await machine.run("python", source);
    expect([out, err, end]).toEqual(["q 3\n", "", { exit: { code: 0 } }]);
  }
  const polling = await machine.run("python", `${CONNECT}print(next(channel.consume("jobs", inactivity_timeout=2)))
channel.cancel()
got = []
channel.basic_consume("jobs", lambda *delivery: got.append(delivery[3]), auto_ack=True)
channel.basic_publish("", "jobs", "x" * 300_000)
while not got:
    connection.process_data_events()
print(len(got[0]))`);
  expect([polling.out, polling.err]).toEqual(["(None, None, None)\n300000\n", ""]);
});

test("the broker's refusals are pika's exceptions, at the user's line", async ({ machine }) => {
  const returned = await machine.run("python", `${CONNECT}channel.confirm_delivery()\nchannel.basic_publish("", "nowhere", "x", mandatory=True)`);
  expect(returned.end.exit).toMatchObject({ code: 1, error: { message: expect.stringContaining("UnroutableError"), line: 6 } });
  expect(returned.err).toContain('File "/app/main.py", line 6');
  expect(returned.err).not.toContain("warren");
  const refused = await machine.run("python", `import pika\npika.BlockingConnection(pika.URLParameters("amqp://rabbit:5673"))`);
  expect(actsOf(refused.turns, "connect")).toEqual([{ socket: 0, host: "rabbit", port: 5673, line: 2 }]);
  expect(refused.end.exit.error.message).toMatch(/^pika.exceptions.(AMQPConnection|IncompatibleProtocol)Error/);
});

test("a script starts and ends as it does in a shell", async ({ machine }) => {
  const main = `\uFEFF#!/usr/bin/env python\r
import argparse, atexit, logging, sys\r
atexit.register(print, "bye")\r
if __name__ == "__main__":\r
    parser = argparse.ArgumentParser()\r
    parser.add_argument("--n", type=int)\r
    logging.basicConfig(format="%(asctime)s %(message)s")\r
    logging.warning(sys.argv[0])\r
    sys.exit(parser.parse_args().n)\r
`;
  const { out, err, end } = await machine.run("python", main, { name: "my worker", args: ["--n", "3"] });
  expect([out, err, end]).toEqual(["bye\n", "2026-01-01 09:00:00,000 my_worker.py\n", { exit: { code: 3 } }]);
  for (const [source, exit] of [
    ["import sys\nsys.exit('usage')", { code: 1 }],
    ["import os\ntry: os._exit(4)\nfinally: print('no')", { code: 4 }],
    ["x = 1\nif x\n  pass", { code: 1, error: { message: "SyntaxError: expected ':'", line: 2 } }],
    ["def f():\n  f()\nf()", { code: 1, error: { message: "RecursionError: maximum recursion depth exceeded", line: 2 } }],
    ["try: import requests\nexcept ImportError: pass", { code: 0 }],
  ]) {
    const ended = await machine.run("python", source);
    expect([ended.end, ended.out], source).toEqual([{ exit }, ""]);
  }
});

test.describe("in another time zone", () => {
  test.use({ timezoneId: "Asia/Tokyo" });

  test("time is simulated, and chance comes from the seed", async ({ machine }) => {
    const clock = await machine.run("python", `import datetime, threading, time
time.sleep(0.1 + 0.2)
threading.Event().wait(2)
print(datetime.datetime.now(), time.strftime("%H:%M:%S"), time.time())`);
    expect(clock.out).toBe("2026-01-01 09:00:02.300000 09:00:02 1767258002.3\n");
    const source = "import os, random, secrets, uuid\nprint(random.random(), uuid.uuid4(), os.urandom(4).hex(), secrets.token_hex(4))\nprint({'a', 'b', 'c'}, object())";
    const outs = [];
    for (const seed of [1, 1, 2]) outs.push((await machine.run("python", source, { seed })).out);
    expect(outs[1]).toBe(outs[0]);
    const [one, other] = [outs[0], outs[2]].map((out) => out.split("\n")[0].split(" "));
    expect(one.filter((value) => other.includes(value))).toEqual([]);
  });
});

test("what sqlite has committed outlives a crash, and what it has not does not", async ({ machine }) => {
  const source = `import sqlite3, time
db = sqlite3.connect("shop.db")
db.execute("create table if not exists outbox (body)")
print(db.execute("select body from outbox").fetchall())
db.execute("insert into outbox values ('kept')")
db.commit()
db.execute("insert into outbox values ('lost')")
time.sleep(9)`;
  const first = await machine.start("python", source);
  await machine.crash(first);
  const disk = new Map(actsOf(first.turns, "save").map(({ path, bytes }) => [path, bytes]));
  const files = [...disk].flatMap(([path, bytes]) => (bytes ? { path, bytes } : []));
  for (const { bytes } of files) expect(bytes).toBeInstanceOf(Uint8Array);
  expect([first.out, (await machine.start("python", source, { files })).out]).toEqual(["[]\n", "[('kept',)]\n"]);
});

test("what cannot work is named, at its line", async ({ machine }) => {
  for (const [source, detail] of [
    ["import threading\nthreading.Thread(target=print).start()", "threads"],
    ["import pika\npika.Connection(pika.ConnectionParameters())", "threads"],
    ["try:\n  input('name? ')\nexcept BaseException: pass", "input"],
    ["import sys\nfor line in sys.stdin: pass", "input"],
    ["import os\nimport requests.auth", "package requests"],
    ["import subprocess\nsubprocess.run(['ls'])", "processes"],
    ["import socket\nsocket.socket().bind(('', 80))", "listening"],
    ["import pika\npika.BlockingConnection(pika.URLParameters('amqps://localhost'))", "tls"],
  ]) {
    expect((await machine.run("python", source)).end, source).toEqual({ stopped: { why: "unsupported", detail, line: 2 } });
  }
});

test("the rest of the standard library is there", async ({ machine }) => {
  const { out, end } = await machine.run("python", `import csv, configparser, concurrent.futures, email.message, enum, gzip, hmac, pickle, platform, shelve, shutil, signal, statistics, string, tempfile, textwrap, tomllib, typing, unittest, urllib.parse, xml.etree.ElementTree
signal.signal(signal.SIGTERM, print)
with tempfile.NamedTemporaryFile() as file:
    file.write(gzip.compress(b"x"))
print(statistics.mean([1, 2]), platform.python_implementation(), hmac.new(b"k", b"m", "sha256").hexdigest()[:8])`);
  expect([out, end]).toEqual(["1.5 CPython b60090e3\n", { exit: { code: 0 } }]);
});
