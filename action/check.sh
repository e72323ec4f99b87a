#!/usr/bin/env bash
# Turns the Action's inputs into a call of `banister ci`.
set -euo pipefail
# shellcheck source=action/common.sh
source "$(dirname "$0")/common.sh"

arguments=(ci)

# Joined by `=`, so that a value that starts with a dash stays a value.
option() {
  [[ -z $2 ]] || arguments+=("--$1=$2")
}

option run "$INPUT_TEST_COMMAND"
option config "$INPUT_CONFIG"
option floor "${INPUT_FLOOR-}"
option base "$INPUT_BASE"
option head "$INPUT_HEAD"
option sarif "$INPUT_SARIF"
option skip "$INPUT_SKIP"
option id "$INPUT_ID"

case $INPUT_COMMENTS in
  true | True | TRUE | '') ;;
  false | False | FALSE) arguments+=(--no-comments) ;;
  *) fail "The input 'comments' must be true or false, not: $INPUT_COMMENTS" ;;
esac

case ${INPUT_PROVE:-} in
  true | True | TRUE) arguments+=(--prove) ;;
  false | False | FALSE | '') ;;
  *) fail "The input 'prove' must be true or false, not: $INPUT_PROVE" ;;
esac

exec "$INPUT_BINARY" "${arguments[@]}"
