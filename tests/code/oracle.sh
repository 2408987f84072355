# Runs generated programs in all three languages against the broker that ./dev oracle started.
set -euo pipefail

# The dependencies of a generated project, installed from its own package.json and kept in the cache.
manifest=$(sed -n '/^==> package.json/,/^$/{/^==>/d;p;}' tests/code/snapshots/code__projects__safe-amqplib.snap)
modules=${XDG_CACHE_HOME:-$HOME/.cache}/warren/generated-code-node-$(node -p process.versions.modules)
if [ "$(cat "$modules/installed" 2>/dev/null)" != "$manifest" ]; then
  mkdir -p "$modules"
  echo "$manifest" >"$modules/package.json"
  npm install --prefix "$modules"
  echo "$manifest" >"$modules/installed"
fi

WARREN_NODE_MODULES=$modules/node_modules cargo test --locked --features schema --test code -- --ignored --test-threads 1 "$@"
