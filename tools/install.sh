# shellcheck shell=bash
# Sourced by ./dev. Each need_* function puts a tool on PATH, installing it first if it is missing.
# This must run in macOS's bash 3.2, where an empty array is an unbound variable.

RUST_VERSION=1.96.0
TRUNK_VERSION=0.21.14
BINARYEN_VERSION=132.0.0
NODE_VERSION=22.23.3
RABBITMQ_VERSION=4.2.5
PHP_AMQPLIB_VERSION=3.5.3
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/warren

has() { command -v "$1" >/dev/null; }

fail() {
  echo "dev: $*" >&2
  exit 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# system_packages "APT NAMES" "HOMEBREW NAMES"
# shellcheck disable=SC2086 # Each argument is a list.
system_packages() {
  if has apt-get; then
    echo "Installing $1 with apt-get" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $1
  elif has brew && [ -n "$2" ]; then
    brew install $2
  else
    fail "install ${2:-$1} and run this again (./dev does that itself with apt-get or Homebrew)"
  fi
  hash -r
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

# cargo_tool PROGRAM CRATE VERSION
cargo_tool() {
  local folder=$CACHE/$1-$3
  [ -x "$folder/bin/$1" ] || cargo install --locked --debug --root "$folder" --bin "$1" --version "$3" "$2"
  PATH=$folder/bin:$PATH
}

# npm_packages FOLDER
npm_packages() {
  need_node
  if ! cmp -s "$1/package-lock.json" "$1/node_modules/.installed-from"; then
    # The last three options undo what an outer `npm pack` or `npm install` leaves in the environment.
    npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund --include=dev --no-dry-run --no-global
    cp "$1/package-lock.json" "$1/node_modules/.installed-from"
  fi
}

# Rust links with the system's C compiler, which rustup does not bring.
need_linker() {
  if [ "$(uname -s)" = Darwin ]; then
    xcode-select --print-path &>/dev/null || fail "run 'xcode-select --install' first: Rust needs Apple's linker"
  else
    has cc || system_packages build-essential gcc
  fi
}

rust_is_recent() {
  local oldest installed
  oldest=$(sed -n 's/^rust-version = "1\.\(.*\)"/\1/p' Cargo.toml)
  installed=$(rustc --version 2>/dev/null | cut -d. -f2) && [ "$installed" -ge "$oldest" ]
}

rust_has_wasm() { [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ]; }

# micromamba comes first because it brings Trunk and Binaryen ready built, and works where rustup cannot download.
need_rust() {
  if has micromamba || [ -d "$CACHE/rust-$RUST_VERSION" ]; then
    conda_env "rust-$RUST_VERSION" trunk \
      "rust=$RUST_VERSION" "rust-std-wasm32-unknown-unknown=$RUST_VERSION" trunk binaryen
    return
  fi
  # The shell in which rustup was installed does not have it on PATH yet.
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  need_linker
  rust_is_recent && rust_has_wasm && return
  has rustup || fail "install rustup first: https://rustup.rs"
  # Named in the environment, so that the user's default toolchain stays as it is.
  export RUSTUP_TOOLCHAIN=$RUST_VERSION
  PATH=$(dirname "$(command -v rustup)"):$PATH
  rustup toolchain list | grep -q "^$RUST_VERSION-" || rustup toolchain install --profile minimal "$RUST_VERSION"
  rust_has_wasm || rustup target add wasm32-unknown-unknown
}

need_rust_linters() {
  need_rust
  { cargo clippy --version && cargo fmt --version; } &>/dev/null || rustup component add clippy rustfmt
}

need_node() {
  has npm && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' && return
  if has micromamba; then
    conda_env node-22 npm nodejs=22
    return
  fi
  local folder=$CACHE/node-$NODE_VERSION platform
  if [ ! -d "$folder" ]; then
    echo "Installing Node $NODE_VERSION into $folder" >&2
    has curl || system_packages "curl ca-certificates" curl
    platform=$(uname -sm | tr 'A-Z ' 'a-z-' | sed 's/x86_64/x64/; s/aarch64/arm64/')
    mkdir -p "$folder.partial"
    curl -fsSL "https://nodejs.org/dist/v$NODE_VERSION/node-v$NODE_VERSION-$platform.tar.gz" |
      tar -xz -C "$folder.partial" --strip-components 1
    mv "$folder.partial" "$folder"
  fi
  PATH=$folder/bin:$PATH
}

need_build_tools() {
  need_rust
  npm_packages tools/build
  need_runtimes
  cargo_tool wasm-bindgen wasm-bindgen-cli "$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)"
  if [ ! -d "$CACHE/rust-$RUST_VERSION" ]; then
    # Never the system's own: Debian's and Ubuntu's Binaryen is too old for what Rust emits.
    cargo_tool trunk trunk "$TRUNK_VERSION"
    local binaryen=$CACHE/binaryen-$BINARYEN_VERSION
    [ -x "$binaryen/node_modules/.bin/wasm-opt" ] ||
      npm install --prefix "$binaryen" --no-save --no-audit --no-fund --no-dry-run --no-global "binaryen@$BINARYEN_VERSION"
    PATH=$binaryen/node_modules/.bin:$PATH
  fi
  # Trunk builds offline, so that it never downloads tools of its own.
  cargo fetch --quiet --locked
}

need_test_packages() {
  npm_packages .
  PATH=$PWD/node_modules/.bin:$PATH
}

# Debian and Ubuntu ship Python without ensurepip, and Apple's is too old for mypy.
python_is_whole() { python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))' &>/dev/null; }

# python_env FOLDER
python_env() {
  python_is_whole || system_packages "python3 python3-venv" python
  python_is_whole || fail "put Python 3.10 or later, with its venv module, first on PATH"
  python3 -m venv --clear "$1"
}

# What programs run on. tools/build/runtimes looks in WARREN_CACHE for what npm does not have.
need_runtimes() {
  npm_packages www/programs
  need_php_amqplib_source
  export WARREN_CACHE=$CACHE
  local folder=$CACHE/wheels pinned=www/programs/python/requirements.txt scratch
  if ! cmp -s "$pinned" "$folder/installed-from"; then
    scratch=$(mktemp -d)
    python_env "$scratch"
    "$scratch/bin/pip" download --quiet --disable-pip-version-check --require-hashes --requirement "$pinned" --dest "$folder"
    rm -rf "$scratch"
    cp "$pinned" "$folder/installed-from"
  fi
}

# The copy that the site ships. Debian 12 has this very version; elsewhere Composer takes it from its makers.
need_php_amqplib_source() {
  [ -z "${WARREN_PHP_AMQPLIB:-}" ] || return 0
  export WARREN_PHP_AMQPLIB=$CACHE/php-amqplib-$PHP_AMQPLIB_VERSION
  [ ! -d "$WARREN_PHP_AMQPLIB" ] || return 0
  echo "Installing php-amqplib $PHP_AMQPLIB_VERSION into $WARREN_PHP_AMQPLIB" >&2
  local work package=php-amqplib=$PHP_AMQPLIB_VERSION-1
  mkdir -p "$CACHE"
  work=$(mktemp -d "$CACHE/partial.XXXXXX")
  if is_debian && grep -qx 'VERSION_ID="12"' /etc/os-release; then
    apt-cache show "$package" &>/dev/null || as_root apt-get update -qq
    (cd "$work" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$package" && dpkg-deb --extract ./*.deb .)
    mkdir "$work/library"
    mv "$work/usr/share/php/PhpAmqpLib" "$work/library"
    cat "$work/usr/share/doc/php-amqplib/copyright" /usr/share/common-licenses/LGPL-2.1 >"$work/library/LICENSE"
  else
    has composer || system_packages composer composer
    composer create-project --no-interaction --no-install --no-scripts --no-plugins --ignore-platform-reqs \
      php-amqplib/php-amqplib "$work/library" "$PHP_AMQPLIB_VERSION" ||
      fail "Composer could not fetch php-amqplib $PHP_AMQPLIB_VERSION: name a checkout of it in WARREN_PHP_AMQPLIB"
  fi
  [ -d "$WARREN_PHP_AMQPLIB" ] || mv "$work/library" "$WARREN_PHP_AMQPLIB"
  rm -rf "$work"
}

need_python() {
  local folder=$CACHE/python
  if ! cmp -s tools/requirements.txt "$folder/installed-from"; then
    python_env "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check --requirement tools/requirements.txt
    cp tools/requirements.txt "$folder/installed-from"
  fi
  PATH=$folder/bin:$PATH
}

is_debian() { grep -qsx 'ID=debian' /etc/os-release; }

# Sets CHROMIUM and FIREFOX, unless the user has. Debian packages both browsers. Ubuntu has only snaps, which cannot
# read the tests' temporary files, so there and on macOS the browsers' makers' builds are downloaded.
need_browsers() {
  need_test_packages
  if is_debian; then
    export CHROMIUM=${CHROMIUM:-chromium} FIREFOX=${FIREFOX:-firefox-esr}
    has "$CHROMIUM" || system_packages "chromium fonts-dejavu-core" ""
    has "$FIREFOX" || system_packages firefox-esr ""
    return
  fi
  export PLAYWRIGHT_BROWSERS_PATH=$CACHE/browsers
  if [ -z "${CHROMIUM:-}" ]; then
    CHROMIUM=$(node -p 'require("@playwright/test").chromium.executablePath()')
    if [ ! -x "$CHROMIUM" ]; then
      ! has apt-get || playwright install-deps chromium firefox
      playwright install --no-shell chromium
    fi
  fi
  if [ -z "${FIREFOX:-}" ]; then
    has xz || [ "$(uname -s)" = Darwin ] || system_packages xz-utils xz
    FIREFOX=$(browsers install firefox@esr --path "$CACHE/browsers" --format '{{path}}' | tail -n 1)
  fi
  export CHROMIUM FIREFOX
}

# The tests run generated PHP against a stand-in for its client library.
need_php() {
  php -r 'exit(extension_loaded("pdo_sqlite") ? 0 : 1);' &>/dev/null || system_packages "php-cli php-sqlite3" php
}

need_php_amqplib() {
  need_php
  php -r 'exit(stream_resolve_include_path("PhpAmqpLib/autoload.php") ? 0 : 1);' || system_packages php-amqplib ""
}

need_shellcheck() {
  has shellcheck || system_packages shellcheck shellcheck
}

need_rabbitmq() {
  conda_env "rabbitmq-$RABBITMQ_VERSION" rabbitmq-server "rabbitmq-server=$RABBITMQ_VERSION"
}
