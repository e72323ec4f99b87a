#!/usr/bin/env bash
# Builds the Action's own source into the file $1, unaffected by the Rust settings of the project under check.
set -euo pipefail
# shellcheck source=action/common.sh
source "$(dirname "$0")/common.sh"

binary=$1
manifest=$(cd "$(dirname "$0")/.." && pwd)/Cargo.toml
needed=$(sed -n 's/^rust-version = "\([0-9.]*\)".*/\1/p' "$manifest")

# rustup and cargo look for rust-toolchain.toml and .cargo/config.toml from the current folder upwards.
scratch=$(mktemp -d "$RUNNER_TEMP/banister-build.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Mirrors, proxies and the C compiler are kept: they describe the runner, not the project.
unset RUSTUP_TOOLCHAIN RUSTC CARGO_BUILD_RUSTC CFLAGS LDFLAGS
for name in $(compgen -e); do
  case $name in CARGO_PROFILE_* | CARGO_TARGET_* | CARGO_UNSTABLE_*) unset "$name" ;; esac
done
# Empty, not unset, so that these also override the user's cargo config.
export CARGO_ENCODED_RUSTFLAGS='' RUSTC_WRAPPER='' RUSTC_WORKSPACE_WRAPPER=''

rust_is_recent() {
  local found
  found=$(rustc -vV 2>/dev/null | sed -n 's/^release: //p') && printf '%s\n' "$needed" "$found" | sort -C -V
}

if ! rust_is_recent; then
  command -v rustup >/dev/null ||
    fail "Building Banister needs rustup, or Rust $needed or later. Install either first, or set the input 'binary'."
  # A home of its own leaves the job's toolchains and its default as they were.
  export RUSTUP_HOME=$scratch/rustup
  rustup toolchain install "$needed" --profile minimal --no-self-update ||
    fail "rustup could not install Rust $needed. Install it first, or set the input 'binary'."
  PATH=$(dirname "$(rustup which --toolchain "$needed" cargo)"):$PATH
fi

host=$(rustc -vV | sed -n 's/^host: //p')
cargo build --release --locked --manifest-path "$manifest" --target "$host" --target-dir target ||
  fail "Banister did not build; cargo's output is above."
mkdir -p "$(dirname "$binary")"
# Renamed into place, so that an interrupted copy is never taken for the program.
cp "target/$host/release/banister$(program_suffix)" "$binary.$$"
mv "$binary.$$" "$binary"
