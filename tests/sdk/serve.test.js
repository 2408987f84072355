// `serve()` and `warren serve`, as real clients on real sockets meet them.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { resolve } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import amqp from "amqplib";

const { serve } = await import(pathToFileURL(resolve(process.env.WARREN_DIST ?? "dist", "sdk/node.js")));

async function start(context, options) {
  const server = await serve(options);
  context.after(() => server.close());
  return server;
}

async function channelTo(url, name) {
  const connection = await amqp.connect(url, { clientProperties: { connection_name: name } });
  const channel = await connection.createConfirmChannel();
  for (const emitter of [connection, channel]) emitter.on("error", () => {});
  return Object.assign(channel, { model: connection });
}

const publish = (channel, queue, body, options) => (channel.sendToQueue(queue, Buffer.from(body), options), channel.waitForConfirms());
const nextDelivery = (channel, queue) => new Promise((resolve) => void channel.consume(queue, resolve));
const closed = (emitter) => new Promise((resolve) => emitter.on("close", resolve));
const withQueue = { scenario: { warren: 1, queues: [{ name: "q" }] } };

test("a body of any bytes comes back whole, and the ledger follows it", async (context) => {
  const server = await start(context, withQueue);
  const channel = await channelTo(server.url);
  const body = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index * 7));
  await publish(channel, "q", body, { headers: { at: { "!": "timestamp", value: 5 }, raw: Buffer.from([255]) } });
  const message = await nextDelivery(channel, "q");
  assert(message.content.equals(body));
  assert.deepEqual(message.properties.headers, { at: { "!": "timestamp", value: 5 }, raw: Buffer.from([255]) });
  channel.ack(message);
  await channel.checkQueue("q");
  const { published, confirmed, done, waiting } = server.ledger();
  assert.deepEqual({ published, confirmed, done, waiting }, { published: 1, confirmed: 1, done: 1, waiting: 0 });
});

test("half an hour passes at once, and a dead letter bears the real date", async (context) => {
  const server = await start(context, withQueue);
  const channel = await channelTo(server.url);
  await channel.assertQueue("delay", { messageTtl: 1_800_000, deadLetterExchange: "", deadLetterRoutingKey: "q" });
  await publish(channel, "delay", "later");
  server.advance(1_800_000);
  const [death] = (await nextDelivery(channel, "q")).properties.headers["x-death"];
  assert(Math.abs(death.time.value - (Date.now() / 1000 + 1800)) < 60);
  const timedOut = once(channel, "error");
  server.advance(1_860_000);
  assert.match((await timedOut)[0].message, /delivery acknowledgement on channel 1 timed out/);
});

test("4.3 is the default: it refuses a transient shared queue, says why, and cancels an overdue consumer", async (context) => {
  const reports = [];
  const server = await start(context, { onReport: (sentence) => reports.push(sentence) });
  await assert.rejects((await channelTo(server.url)).assertQueue("hello", { durable: false }));
  assert.match(reports.join("\n"), /durable or exclusive.*4\.2/);
  await (await channelTo((await start(context, { rabbitmq: "4.2" })).url)).assertQueue("hello", { durable: false });

  const channel = await channelTo(server.url);
  assert.equal(channel.model.connection.serverProperties.version, "4.3.5");
  await channel.assertQueue("q", { arguments: { "x-queue-type": "quorum" } });
  await publish(channel, "q", "slow");
  await nextDelivery(channel, "q");
  const cancelled = once(channel, "cancel");
  server.advance(1_800_001);
  await cancelled;
  assert.equal((await channel.checkQueue("q")).messageCount, 1);
});

test("a cut connection's message is redelivered, and a reset starts afresh", async (context) => {
  const server = await start(context, withQueue);
  const [first, second] = [await channelTo(server.url, "first"), await channelTo(server.url, "second")];
  await publish(second, "q", "job");
  await nextDelivery(first, "q");
  assert.deepEqual(server.connections(), ["first#1", "second#2"]);
  server.act({ action: "consumer-disconnect", target: "first" });
  await closed(first.model);
  assert.equal((await nextDelivery(second, "q")).fields.redelivered, true);
  server.reset();
  await closed(second.model);
  assert.deepEqual([(await (await channelTo(server.url)).checkQueue("q")).messageCount, server.ledger().published], [0, 0]);
});

test("users and virtual hosts are kept apart, and definitions bring theirs", async (context) => {
  const text = JSON.stringify({ vhosts: [{ name: "shop" }], queues: [{ name: "orders", vhost: "shop", durable: true }] });
  const server = await start(context, { text, user: "ann", password: "p@ss", vhosts: ["other"] });
  await (await channelTo(server.url)).checkQueue("orders");
  await assert.rejects((await channelTo(server.url.replace("shop", "other"))).checkQueue("orders"), /no queue 'orders' in vhost 'other'/);
  await assert.rejects(channelTo(`amqp://127.0.0.1:${server.port}`), /ACCESS_REFUSED/);
});

test("a flood blocks its publisher, and nobody else, until a consumer makes room", async (context) => {
  const reports = [];
  const server = await start(context, { ...withQueue, memory_mb: 40, onReport: (sentence) => reports.push(sentence) });
  const [flooder, worker] = [await channelTo(server.url), await channelTo(server.url)];
  const blocked = once(flooder.model, "blocked");
  for (let count = 0; count < 100; count++) flooder.sendToQueue("q", Buffer.alloc(2 ** 20));
  await blocked;
  await setTimeout(100);
  assert((await worker.checkQueue("q")).messageCount < 45);
  await worker.consume("q", () => {}, { noAck: true });
  await flooder.waitForConfirms();
  assert.match(reports[0], /publishers are blocked/);
});

test("garbage and an HTTP request are hung up on, with the reason", async (context) => {
  const reports = [];
  const server = await start(context, { ...withQueue, onReport: (sentence) => reports.push(sentence) });
  for (const bytes of ["GET / HTTP/1.1\r\n\r\n", Buffer.alloc(2 ** 20, 0xfe)]) {
    await closed(connect(server.port, "127.0.0.1").on("error", () => {}).end(bytes).resume());
  }
  assert.match(reports.join("\n"), /#1 .* HTTP request.*\n.*#2 .* header of AMQP/);
  await (await channelTo(server.url)).checkQueue("q");
});

test("what Warren does not simulate is refused in so many words", async (context) => {
  const channel = await channelTo((await start(context)).url);
  const refusal = once(channel.model, "error");
  channel.assertExchange("nearby", "x-local-random").catch(() => {});
  assert.match((await refusal)[0].message, /NOT_IMPLEMENTED - Warren cannot do this: .*x-local-random/);
});

test("only the board's own page, with its token, may read or drive the broker", async (context) => {
  const { board_url } = await start(context, { board_port: 0 });
  const { host, port, hash } = new URL(board_url);
  const status = async (path, headers) => {
    const [response] = await once(request({ host: "127.0.0.1", port, path, method: "POST", headers }).end("{}"), "response");
    return response.resume().statusCode;
  };
  const authorization = `Bearer ${hash.replace("#live=", "")}`;
  assert.equal(await status("/live/feed", { authorization, origin: `http://${host}` }), 200);
  for (const path of ["/live/feed", "/live/command"]) {
    const wrongToken = { authorization: authorization.replace(/.$/, "x") };
    for (const headers of [{}, wrongToken, { authorization, origin: "null" }, { authorization, host: `other.test:${port}` }]) {
      assert.equal(await status(path, headers), 403, JSON.stringify(headers));
    }
  }
});

test("bad options name their field", async () => {
  await assert.rejects(serve({ port: "5672" }), /^Error: port/);
  await assert.rejects(serve({ memory: 5 }), /memory/);
  await assert.rejects(serve({ scenario: { warren: 1, queues: [{}] } }), /scenario\.queues\[0\]/);
});

test("warren serve prints its addresses, and a port in use is a clear error", async (context) => {
  const running = spawn(process.execPath, ["tools/warren.js", "serve", "--amqp-port", "0", "--port", "0"]);
  context.after(() => running.kill());
  let printed = "";
  while (!printed.includes("Nothing is kept on disk")) printed += await once(running.stdout, "data");
  const [url, port] = printed.match(/amqp:\S+:(\d+)/);
  await (await channelTo(url)).model.close();
  assert.match(await (await fetch(printed.match(/http:\S+#live=\w{32}/)[0])).text(), /<title>Warren/);
  const second = spawnSync(process.execPath, ["tools/warren.js", "serve", "--amqp-port", port], { encoding: "utf8" });
  assert.deepEqual([second.status, second.stderr], [2, `warren: Port ${port} is in use. Choose another with --amqp-port.\n`]);
});
