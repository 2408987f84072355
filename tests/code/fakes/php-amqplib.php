<?php

// Stands in for php-amqplib and prints each call. A consumer gets two messages, and then the process ends.

class Recorder
{
    public array $values;

    public function __construct(mixed ...$values)
    {
        $this->values = $values;
    }

    public function __call(string $method, array $values): static
    {
        if ($method === 'basic_consume') {
            foreach (['harmless', file_get_contents('poison.txt')] as $body) {
                $values['callback'](new self($body));
            }
            exit(0);
        }
        echo "\nCALL ", json_encode([$method, $values], JSON_THROW_ON_ERROR), "\n";

        return $this;
    }

    public function getBody(): string
    {
        return $this->values[0];
    }

    public function get_properties(): array
    {
        return [];
    }
}

foreach (['Channel\AMQPChannel', 'Connection\AMQPStreamConnection', 'Message\AMQPMessage', 'Wire\AMQPTable'] as $class) {
    class_alias(Recorder::class, "PhpAmqpLib\\$class");
}
