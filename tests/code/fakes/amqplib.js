// Stands in for amqplib and prints each call. A consumer gets two messages, and ends at its nack.
import { readFileSync, writeSync } from "node:fs";

const record =
  (method) =>
  (...values) => {
    writeSync(1, `CALL ${JSON.stringify([method, values.map((it) => (Buffer.isBuffer(it) ? `${it}` : it))])}\n`);
    if (method === "nack") process.exit(0);
    return true;
  };

const methods = ["on", "assertExchange", "assertQueue", "bindQueue", "publish", "sendToQueue", "ack", "nack", "close"];
const channel = Object.fromEntries(methods.map((method) => [method, record(method)]));
channel.consume = (queue, onMessage) => {
  for (const content of [Buffer.from("harmless"), readFileSync("poison.txt")]) {
    onMessage({ fields: {}, properties: { replyTo: "caller" }, content });
  }
};

export default { connect: () => ({ on() {}, createChannel: () => channel, close: async () => {} }) };
