# Runs generated programs in all three languages against the broker that ./dev oracle started.
set -euo pipefail

# better-sqlite3 is compiled on installation, so it is kept in the cache and out of package.json.
modules=${XDG_CACHE_HOME:-$HOME/.cache}/warren/generated-code-node-$(node -p process.versions.modules)
if [ ! -e "$modules/installed" ]; then
  npm install --prefix "$modules" amqplib@2 better-sqlite3@12
  touch "$modules/installed"
fi

WARREN_NODE_MODULES=$modules/node_modules cargo test --locked --test code -- --ignored --test-threads 1 "$@"
