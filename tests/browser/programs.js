// Programs to run in journeys, and ways of reaching their cards.
import { button, card } from "./board.js";
import { expect } from "./harness/index.js";

export const PYTHON_WORKER = `#!/usr/bin/env python
import pika
import time

connection = pika.BlockingConnection(pika.ConnectionParameters('localhost', heartbeat=0))
channel = connection.channel()
channel.queue_declare(queue='tasks', durable=True)
print('Ready')

def handle(ch, method, properties, body):
    print('Got', body.decode())
    time.sleep(300)
    print('Done')
    ch.basic_ack(delivery_tag=method.delivery_tag)

channel.basic_consume(queue='tasks', on_message_callback=handle)
channel.start_consuming()
`;

export const SENDER = `import amqp from 'amqplib';
const connection = await amqp.connect('amqp://localhost');
const channel = await connection.createChannel();
await channel.assertQueue('tasks', { durable: true });
channel.sendToQueue('tasks', Buffer.from(process.argv.slice(2).join('|') || 'hello'));
console.log('Sent');
await channel.close();
await connection.close();
`;

export const WORKER = `import amqp from 'amqplib';
const connection = await amqp.connect('amqp://localhost');
const channel = await connection.createChannel();
await channel.assertQueue('tasks', { durable: true });
await channel.consume('tasks', (message) => {
  console.log('Done', message.content.toString());
  channel.ack(message);
});
console.log('Ready');
`;

export const script = (name, source, more = {}) => ({ name, language: "javascript", source, ...more });

export const program = (where, name) => card(where, `program ${name}`);
export const output = (where, name) => program(where, name).getByRole("log");
export const codePanel = (where, name) => where.getByRole("region", { name: `Code of ${name}` });
export const run = (where, name) => button(program(where, name), "Run").click();

export async function openCode(where, name) {
  await button(program(where, name), "Code").click();
  const editor = where.getByRole("textbox", { name: `Source of ${name}` });
  await expect(editor).toBeVisible();
  return editor;
}

export const paste = (page, text) =>
  page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);

/** `files` maps each name to its bytes. */
export const drop = (page, files) =>
  page.evaluate((files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, Object.entries(files).map(([name, bytes]) => [name, [...bytes]]));
