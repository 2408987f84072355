import amqp from 'amqplib';

const connection = await amqp.connect('amqp://localhost');
const channel = await connection.createChannel();
await channel.assertQueue('tasks', { durable: true });
await channel.prefetch(1);

async function work(message) {
  console.log('Received', message.content.toString());
  await new Promise((resolve) => setTimeout(resolve, 3000));
  console.log('Done'); // The word Done tells Warren that the work is over.
  channel.ack(message);
}

await channel.consume('tasks', work, { noAck: false });
console.log('Waiting for messages');
