<?php
require __DIR__ . '/vendor/autoload.php';

use PhpAmqpLib\Connection\AMQPStreamConnection;
use PhpAmqpLib\Message\AMQPMessage;

$connection = new AMQPStreamConnection(
    'localhost', 5672, 'guest', 'guest');
$channel = $connection->channel();
$channel->queue_declare('tasks', durable: true, auto_delete: false);
$channel->confirm_select();

$body = implode(' ', array_slice($argv, 1)) ?: 'Hello';
$message = new AMQPMessage($body, ['delivery_mode' => 2]);
$channel->basic_publish($message, '', 'tasks');
$channel->wait_for_pending_acks();
echo "Sent $body\n";
$connection->close();
