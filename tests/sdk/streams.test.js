// A real client reads a stream of `serve()`.
import assert from "node:assert/strict";
import { once } from "node:events";
import { resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import amqp from "amqplib";

const { serve } = await import(pathToFileURL(resolve(process.env.WARREN_DIST ?? "dist", "sdk/node.js")));

async function channelTo(server) {
  const connection = await amqp.connect(server.url);
  const channel = await connection.createConfirmChannel();
  for (const emitter of [connection, channel]) emitter.on("error", () => {});
  return channel;
}

async function withLog(context) {
  const server = await serve();
  context.after(() => server.close());
  const channel = await channelTo(server);
  await channel.assertQueue("log", { arguments: { "x-queue-type": "stream" } });
  const write = (...bodies) => (bodies.forEach((body) => channel.sendToQueue("log", Buffer.from(body))), channel.waitForConfirms());
  return { server, write };
}

/** Acks and gives the first `count` deliveries, as "offset body". */
async function read(server, offset, count) {
  const [channel, seen] = [await channelTo(server), []];
  await channel.prefetch(1);
  await new Promise((done) => {
    const take = (message) => {
      channel.ack(message);
      if (seen.push(`${message.properties.headers["x-stream-offset"]} ${message.content}`) === count) done();
    };
    channel.consume("log", take, { arguments: { "x-stream-offset": offset } });
  });
  await channel.checkQueue("log");
  return seen;
}

test("each reader gets the log from where it asks, and the ledger counts a job for each", async (context) => {
  const { server, write } = await withLog(context);
  await write("a", "b");
  server.advance(120_000);
  await write("c");
  assert.deepEqual(await read(server, "first", 3), ["0 a", "1 b", "2 c"]);
  assert.deepEqual(await read(server, 1, 2), ["1 b", "2 c"]);
  const aMinuteOn = { "!": "timestamp", value: Math.floor(Date.now() / 1000) + 60 };
  for (const offset of ["last", "1m", aMinuteOn]) assert.deepEqual(await read(server, offset, 1), ["2 c"]);
  const { published, done, waiting, lost, duplicated } = server.ledger();
  assert.deepEqual({ published, done, waiting, lost, duplicated }, { published: 3, done: 8, waiting: 0, lost: 0, duplicated: 0 });
});

test("a consumer with no prefetch is refused in RabbitMQ's words", async (context) => {
  const channel = await channelTo((await withLog(context)).server);
  const refusal = once(channel, "error");
  channel.consume("log", () => {}).catch(() => {});
  assert.match((await refusal)[0].message, /consumer prefetch count is not set for stream queue 'log' in vhost '\/'/);
});
