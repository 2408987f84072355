<?php
require __DIR__ . '/vendor/autoload.php';

use PhpAmqpLib\Connection\AMQPStreamConnection;

$connection = new AMQPStreamConnection(
    'localhost', 5672, 'guest', 'guest');
$channel = $connection->channel();
$channel->queue_declare('tasks', durable: true, auto_delete: false);
$channel->basic_qos(0, 1, false);

$work = function ($message) {
    echo 'Received ', $message->getBody(), "\n";
    sleep(3);
    echo "Done\n"; // The word Done tells Warren that the work is over.
    $message->ack();
};

$channel->basic_consume('tasks', no_ack: false, callback: $work);
echo "Waiting for messages\n";
$channel->consume();
