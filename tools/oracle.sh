# Starts a real RabbitMQ on loopback, runs the given command or else every tests/*/oracle.sh, and stops it.
set -euo pipefail

export WARREN_AMQP_PORT=${WARREN_AMQP_PORT:-5772}
export WARREN_MANAGEMENT_PORT=$((WARREN_AMQP_PORT + 10000))
# Quorum queues sync to disk at every step, so memory is much quicker.
[ -d /dev/shm ] && scratch=/dev/shm || scratch=${TMPDIR:-/tmp}
state=$(mktemp -d "$scratch/warren-oracle.XXXXXX")

export ERL_EPMD_ADDRESS=127.0.0.1 ERL_EPMD_PORT=$((WARREN_AMQP_PORT + 30000))
export RABBITMQ_DIST_PORT=$((WARREN_AMQP_PORT + 20000)) RABBITMQ_NODENAME=oracle@localhost
# Otherwise idle schedulers spin.
export RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS="+sbwt none +sbwtdcpu none +sbwtdio none"
export RABBITMQ_CONFIG_FILE=$state/rabbitmq.conf RABBITMQ_ENABLED_PLUGINS_FILE=$state/plugins
export RABBITMQ_MNESIA_BASE=$state/data RABBITMQ_LOG_BASE=$state/log RABBITMQ_PID_FILE=$state/pid
plugins=rabbitmq_management,rabbitmq_consistent_hash_exchange
# No package has the delayed-message plugin. This names a folder that holds a build of it.
if [ -n "${WARREN_DELAYED_PLUGIN:-}" ]; then
  RABBITMQ_PLUGINS_DIR=$(dirname "$(command -v rabbitmq-server)")/../lib/rabbitmq/plugins:$WARREN_DELAYED_PLUGIN
  export RABBITMQ_PLUGINS_DIR
  plugins+=,rabbitmq_delayed_message_exchange
fi
echo "[$plugins]." >"$RABBITMQ_ENABLED_PLUGINS_FILE"
cat >"$RABBITMQ_CONFIG_FILE" <<CONFIG
listeners.tcp.1 = 127.0.0.1:$WARREN_AMQP_PORT
management.tcp.ip = 127.0.0.1
management.tcp.port = $WARREN_MANAGEMENT_PORT
distribution.listener.interface = 127.0.0.1
CONFIG

epmd &
port_mapper=$!
rabbitmq-server >"$state/console" 2>&1 &
server=$!
stop() {
  { kill "$server" && wait "$server"; } || true
  kill "$port_mapper" || true
  rm -rf "$state"
}
trap stop EXIT

rabbitmqctl --quiet wait --timeout 120 "$RABBITMQ_PID_FILE" || { cat "$state/console" >&2 && exit 1; }

if [ $# -gt 0 ]; then
  "$@"
else
  for comparison in tests/*/oracle.sh; do
    echo "== $comparison"
    bash "$comparison"
  done
fi
