# Sourced by ./dev. Each need_* function puts a tool on PATH, installing it first if it is missing.

RUST_VERSION=1.96.0
NODE_VERSION=22.12.0
RABBITMQ_VERSION=4.2.5
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/warren

has() { command -v "$1" >/dev/null; }

fail() {
  echo "dev: $*" >&2
  exit 1
}

# conda_env FOLDER PROGRAM PACKAGE...
conda_env() {
  local folder=$CACHE/$1 program=$2
  shift 2
  if [ ! -x "$folder/bin/$program" ]; then
    has micromamba || fail "$program comes from conda-forge: install micromamba first"
    echo "Installing $* into $folder" >&2
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@"
  fi
  PATH=$folder/bin:$PATH
}

# cargo_tool FOLDER PROGRAM CRATE VERSION
cargo_tool() {
  local folder=$CACHE/$1
  [ -x "$folder/bin/$2" ] || cargo install --locked --debug --root "$folder" --bin "$2" --version "$4" "$3"
  PATH=$folder/bin:$PATH
}

system_packages() {
  has apt-get || fail "install these and put them on PATH: $*"
  local sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@"
}

# micromamba comes first because it pins the version, and works where rustup cannot download.
need_rust() {
  if has micromamba || [ -d "$CACHE/rust-$RUST_VERSION" ]; then
    conda_env "rust-$RUST_VERSION" trunk \
      "rust=$RUST_VERSION" "rust-std-wasm32-unknown-unknown=$RUST_VERSION" trunk binaryen
  elif has rustup; then
    [ -d "$(rustc --print sysroot)/lib/rustlib/wasm32-unknown-unknown" ] || rustup target add wasm32-unknown-unknown
    cargo clippy --version &>/dev/null && cargo fmt --version &>/dev/null || rustup component add clippy rustfmt
  else
    fail "install rustup or micromamba first"
  fi
}

need_wasm_tools() {
  need_rust
  need_node
  local version
  version=$(grep -A1 '^name = "wasm-bindgen"$' Cargo.lock | sed -n 's/^version = "\(.*\)"/\1/p')
  cargo_tool "wasm-bindgen-$version" wasm-bindgen wasm-bindgen-cli "$version"
  has trunk || cargo_tool trunk-0.21.14 trunk trunk 0.21.14
  if ! has wasm-opt; then
    PATH=$CACHE/binaryen/node_modules/.bin:$PATH
    has wasm-opt || npm install --no-save --prefix "$CACHE/binaryen" binaryen
  fi
  # Trunk builds offline, so that it never downloads tools of its own.
  cargo fetch --quiet --locked
}

need_node() {
  has npm && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' && return
  if has micromamba; then
    conda_env node-22 npm nodejs=22
    return
  fi
  local folder=$CACHE/node-$NODE_VERSION platform
  if [ ! -x "$folder/bin/node" ]; then
    platform=$(uname -sm | tr 'A-Z ' 'a-z-' | sed 's/x86_64/x64/; s/aarch64/arm64/')
    mkdir -p "$folder"
    curl -fsSL "https://nodejs.org/dist/v$NODE_VERSION/node-v$NODE_VERSION-$platform.tar.gz" |
      tar -xz -C "$folder" --strip-components 1
  fi
  PATH=$folder/bin:$PATH
}

need_node_modules() {
  need_node
  if ! cmp -s package-lock.json node_modules/.installed-from; then
    npm ci --ignore-scripts --include=dev --no-dry-run --no-global
    cp package-lock.json node_modules/.installed-from
  fi
  PATH=$PWD/node_modules/.bin:$PATH
}

need_python() {
  local folder=$CACHE/python
  if ! cmp -s tools/requirements.txt "$folder/installed-from"; then
    has python3 || system_packages python3 python3-venv
    [ -x "$folder/bin/pip" ] || python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check --requirement tools/requirements.txt
    cp tools/requirements.txt "$folder/installed-from"
  fi
  PATH=$folder/bin:$PATH
}

# CHROMIUM and FIREFOX name browsers that are not on PATH under Debian's names.
need_browsers() {
  has "${CHROMIUM:-chromium}" || system_packages chromium fonts-dejavu-core
  has "${FIREFOX:-firefox-esr}" || system_packages firefox-esr
}

# Generated client code is run, in each of its languages.
need_php() {
  has php && php -r 'exit(extension_loaded("pdo_sqlite") ? 0 : 1);' && [ -d /usr/share/php/PhpAmqpLib ] ||
    system_packages php-cli php-sqlite3 php-amqplib
}

need_rabbitmq() {
  conda_env "rabbitmq-$RABBITMQ_VERSION" rabbitmq-server "rabbitmq-server=$RABBITMQ_VERSION"
}
