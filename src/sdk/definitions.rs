//! RabbitMQ's definitions.json, in and out.
