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

cd "$(dirname "$0")/.."
program=banister$(program_suffix)
downloads=$(mktemp -d "$RUNNER_TEMP/banister.XXXXXX")
bash action/download.sh "$downloads"
if [[ -x $downloads/$program ]]; then
  echo "binary=$downloads/$program" >>"$GITHUB_OUTPUT"
  exit
fi

# Keyed by content, since a branch or a tag can move, and by system, since the binary links its C library.
digest=$(
  {
    source_digest
    cat action/build.sh
    grep -sE '^(ID|VERSION_ID)=' /etc/os-release || uname -r
  } | sha256
)
key=banister-$(uname -s)-$(uname -m)-$digest
binary=$RUNNER_TOOL_CACHE/$key/$program

echo "binary=$binary" >>"$GITHUB_OUTPUT"
[[ -x $binary ]] || echo "cache-key=$key" >>"$GITHUB_OUTPUT"
