# Run by `./dev oracle`, which has started RabbitMQ: unseen cases of every family, against the core.
set -euo pipefail
python3 tests/conformance/compare.py
