# Run by `./dev oracle`, which has started RabbitMQ.
set -euo pipefail
./dev build --debug sdk
node --test tests/definitions/oracle.js
