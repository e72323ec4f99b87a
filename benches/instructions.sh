#!/usr/bin/env bash
# Fails if the hook's start-up has crept: compares its instruction count with an empty Rust program's.
# Counts, unlike times, do not depend on what else the machine is doing.
#
#     benches/instructions.sh BANISTER LIMIT
set -euo pipefail
banister=$(realpath "$1") limit=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

echo 'fn main() {}' | rustc -O -o "$scratch/empty" -
git init --quiet "$scratch/project"
cd "$scratch/project"
printf 'rules: {force-push: deny}\nchecks:\n  - {name: test, run: npm test}\n' >.banister.yml
cat >../event <<EOF
{"session_id": "s", "cwd": "$PWD", "hook_event_name": "PreToolUse", "tool_name": "Bash",
 "tool_input": {"command": "git diff main --name-only | grep -E md | head -20"}}
EOF

in_scratch() { env -i HOME="$scratch" PATH="$PATH" "$@" <../event; }
count() {
  in_scratch valgrind --tool=callgrind --callgrind-out-file=../counts "$@" >/dev/null 2>&1
  sed -n 's/^summary: //p' ../counts
}

# The first call records the conversation's start, and shows that the measured path is the real one.
in_scratch "$banister" hook | grep -q '"allow"'
hook=$(count "$banister" hook)
empty=$(count "$scratch/empty")
echo "hook: $hook instructions; empty program: $empty; limit: $limit times that"
((hook <= empty * limit))
