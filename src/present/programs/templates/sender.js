import amqp from 'amqplib';

const connection = await amqp.connect('amqp://localhost');
const channel = await connection.createConfirmChannel();
await channel.assertQueue('tasks', { durable: true });

const body = process.argv.slice(2).join(' ') || 'Hello';
channel.sendToQueue('tasks', Buffer.from(body), { persistent: true });
await channel.waitForConfirms();
console.log('Sent', body);
await connection.close();
