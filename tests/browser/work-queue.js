// A sender and a worker in each language, written as a first course would write them.

const python = {
  sender: (confirms) => `import pika, sys

connection = pika.BlockingConnection(pika.ConnectionParameters("localhost"))
channel = connection.channel()
channel.queue_declare("tasks", durable=True)
${confirms ? "channel.confirm_delivery()" : ""}
channel.basic_publish("", "tasks", sys.argv[1], pika.BasicProperties(delivery_mode=2))
connection.close()
`,
  worker: (autoAck) => `import pika, time

channel = pika.BlockingConnection(pika.ConnectionParameters("localhost")).channel()
channel.queue_declare("tasks", durable=True)

def handle(channel, method, properties, body):
    time.sleep(body.count(b"."))
    print("Done")
    ${autoAck ? "" : "channel.basic_ack(method.delivery_tag)"}

channel.basic_consume("tasks", handle, auto_ack=${autoAck ? "True" : "False"})
channel.start_consuming()
`,
};

const OPEN_PHP = `<?php require_once __DIR__ . '/vendor/autoload.php';
$connection = new PhpAmqpLib\\Connection\\AMQPStreamConnection('localhost', 5672, 'guest', 'guest');
$channel = $connection->channel();
$channel->queue_declare('tasks', false, true, false, false);
`;

const php = {
  sender: (confirms) => `${OPEN_PHP}${confirms ? "$channel->confirm_select();" : ""}
$message = new PhpAmqpLib\\Message\\AMQPMessage($argv[1], ['delivery_mode' => 2]);
$channel->basic_publish($message, '', 'tasks');
${confirms ? "$channel->wait_for_pending_acks();" : ""}
$connection->close();
`,
  worker: (autoAck) => `${OPEN_PHP}
$channel->basic_consume('tasks', '', false, ${autoAck}, false, false, function ($message) {
    sleep(substr_count($message->getBody(), '.'));
    echo "Done\\n";
    ${autoAck ? "" : "$message->ack();"}
});
$channel->consume();
`,
};

const javascript = {
  sender: (confirms) => `import amqp from "amqplib";

const connection = await amqp.connect("amqp://localhost");
const channel = await connection.${confirms ? "createConfirmChannel" : "createChannel"}();
await channel.assertQueue("tasks");

channel.sendToQueue("tasks", Buffer.from(process.argv[2]), { persistent: true });
await channel.${confirms ? "waitForConfirms" : "close"}();
await connection.close();
`,
  worker: (autoAck) => `import amqp from "amqplib";

const channel = await (await amqp.connect("amqp://localhost")).createChannel();
await channel.assertQueue("tasks");

channel.consume("tasks", (message) => {
  setTimeout(() => {
    console.log("Done");
    ${autoAck ? "" : "channel.ack(message);"}
  }, 1000 * (message.content.toString().split(".").length - 1));
}, { noAck: ${autoAck} });
`,
};

const SOURCES = { python, php, javascript };
export const LANGUAGES = Object.keys(SOURCES);

/** In each language the sender publishes at line 7, and the worker sleeps at line 7 and acks at line 9. */
export const workQueue = (language, { autoAck = false, confirms = false, marker = "Done" } = {}) => ({
  warren: 1,
  programs: [
    { name: "sender", language, source: SOURCES[language].sender(confirms), args: ["resize.."] },
    { name: "worker", language, source: SOURCES[language].worker(autoAck), work_marker: marker },
  ],
});
