#!/usr/bin/env bash
# Outputs `binary`, the program's path, and, if it has yet to be put there, its `cache-key`.
set -euo pipefail
# shellcheck source=action/common.sh
source "$(dirname "$0")/common.sh"

if [[ -n $INPUT_BINARY ]]; then
  if [[ $INPUT_BINARY == *$'\n'* ]] || ! binary=$(type -P -- "$INPUT_BINARY") || [[ ! -x $binary ]]; then
    fail "The input 'binary' is not an executable file or a program on PATH: $INPUT_BINARY"
  fi
  echo "binary=$binary" >>"$GITHUB_OUTPUT"
  exit
fi

# Keyed by content, since a branch or a tag can move, and by system, since the binary links its C library.
cd "$(dirname "$0")/.."
sources=$(find Cargo.toml Cargo.lock build.rs action/build.sh src -type f | LC_ALL=C sort)
digest=$(
  {
    echo "$sources"
    while IFS= read -r file; do cat "$file"; done <<<"$sources"
    grep -sE '^(ID|VERSION_ID)=' /etc/os-release || uname -r
  } | git hash-object --stdin
)
key=banister-$(uname -s)-$(uname -m)-$digest
binary=$RUNNER_TOOL_CACHE/$key/banister

echo "binary=$binary" >>"$GITHUB_OUTPUT"
[[ -x $binary ]] || echo "cache-key=$key" >>"$GITHUB_OUTPUT"
