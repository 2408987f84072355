//! One card for each publisher, exchange, queue and consumer.
