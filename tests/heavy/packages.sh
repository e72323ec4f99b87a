#!/usr/bin/env bash
# Packs a Linux binary for npm and as a wheel, and goes from an empty machine to a guarded repository with each.
#
#     tests/heavy/packages.sh target/release/banister [TARGET]
#
# Each run has an empty home folder, no variables, and a PATH of git, a few POSIX tools and the one installer. The
# packages come from a registry on loopback. It needs Python 3.11, Node with npm, and uv; pnpm, Yarn 1, Bun and pwsh
# are tried if they are on the PATH. TARGET is this machine's with glibc unless given.
set -euo pipefail
# shellcheck source=tests/heavy/common.sh
source "$(dirname "$0")/common.sh"

binary=$(realpath "$1") target=${2:-$(uname -m)-unknown-linux-gnu}
limit_seconds=30
python=$(python3 -c 'import sys; print(sys.executable)')

# Stand-ins for the other platforms show that an installer picks the right package.
echo 'for another platform' >"$scratch/stand-in"
other_linux=aarch64-unknown-linux-musl
[[ $target == x86_64-* ]] || other_linux=x86_64-unknown-linux-musl
"$project/packaging/build.py" "$scratch/packages" "$target=$binary" \
  {"$other_linux",aarch64-apple-darwin,x86_64-apple-darwin,x86_64-pc-windows-msvc}="$scratch/stand-in" >/dev/null
exec 3< <(exec "$python" "$project/tests/heavy/registry.py" "$scratch/packages")
server=$!
trap 'kill "$server"; [[ -n ${SCRATCH:-} ]] || rm -rf "$scratch"' EXIT
read -r registry <&3

# new_machine NAME PROGRAM...: later commands given to `on` run there.
new_machine() {
  machine=$scratch/$1
  shift
  mkdir -p "$machine/home" "$machine/bin"
  for program in git sh bash cat dirname basename realpath sed uname "$@"; do
    ln -s "$(command -v "$program")" "$machine/bin/"
  done
  printf '[user]\nname = Test\nemail = test@example.com\n' >"$machine/home/.gitconfig"
  echo "registry=$registry" >"$machine/home/.npmrc"
}

# uv would download a Python of its own, so it is pointed at this machine's.
on() {
  env -i HOME="$machine/home" PATH="$machine/bin" YARN_REGISTRY="$registry" YARN_CACHE_FOLDER="$machine/home/.cache/yarn" \
    UV_DEFAULT_INDEX="$registry/simple" UV_PYTHON="$python" "$@"
}

# new_project FILE CONTENT
new_project() {
  git init --quiet --initial-branch=main "$machine/project"
  cd "$machine/project"
  printf '%s\n' node_modules .venv >.gitignore
  git add .gitignore
  commit . main "$1" "$2"
  git switch --quiet --create work
}

# hook SHELL...: runs the line in Claude Code's settings on a force push, from a subfolder.
hook() {
  local line root=$PWD
  line=$("$python" -c 'import json; print(json.load(open(".claude/settings.json"))["hooks"]["PreToolUse"][0]["hooks"][0]["command"])')
  mkdir -p inner
  (cd inner && on "$@" "$line") <<<"{\"hook_event_name\": \"PreToolUse\", \"session_id\": \"s\", \"cwd\": \"$root\",
    \"tool_name\": \"Bash\", \"tool_input\": {\"command\": \"git push --force origin main\"}}"
}

is_guarded() {
  expect 'the agent hook refuses a force push' 0 hook sh -c
  shows '"permissionDecision":"deny"'
  echo "token = glpat-$(head -c 60 /dev/urandom | base64 -w0 | tr -d '+/' | cut -c1-20)" >leak.txt
  git add leak.txt
  expect 'the git hook refuses a token' 1 on git commit --message 'chore: add a token'
  shows 'deny[secret]'
  git rm --quiet --force leak.txt
}

# Leaves the machine with nothing but git and the POSIX tools to start, and with no installer's cache.
remove_installers() {
  rm -rf "$machine"/bin/{node,npm,npx,uv,uvx,pnpm,yarn,bun} "$machine"/home/{.npm,.cache}
}

# adopt NAME LAUNCHER...: the timed path, in the current project.
adopt() {
  local name=$1 started milliseconds
  shift
  echo "== $name"
  started=$(date +%s%3N)
  expect 'init' 0 on "$@" init --yes
  milliseconds=$(($(date +%s%3N) - started))
  lacks 'is not a dev dependency'
  expect 'doctor' 0 on "$@" doctor
  remove_installers
  started=$(date +%s%3N)
  is_guarded
  milliseconds=$((milliseconds + $(date +%s%3N) - started))
  echo "$name: guarded after $milliseconds ms"
  ((milliseconds < limit_seconds * 1000)) || fail "that is over $limit_seconds s"
  git add --all
  expect 'the git hooks accept the set-up' 0 on git commit --message 'chore: adopt banister'
}

# teammate 'INSTALL' PROGRAM...: a clone on another machine, which gets Banister from its usual install alone.
teammate() {
  local install=$1 origin=$PWD
  shift
  new_machine "$(basename "$machine")-teammate" "$@"
  git clone --quiet "$origin" "$machine/project"
  cd "$machine/project"
  expect 'before the install, the hook says what is missing' 0 hook sh -c
  shows 'Install the dev dependencies'
  expect "$install" 0 on sh -c "$install"
  remove_installers
  expect 'after it, the hook refuses a force push' 0 hook sh -c
  shows '"permissionDecision":"deny"'
  if command -v pwsh >/dev/null; then
    expect 'so it does in PowerShell' 0 hook CLAUDE_PROJECT_DIR="$PWD" "$(command -v pwsh)" -NoProfile -Command
    shows '"permissionDecision":"deny"'
  fi
}

node_project='{"name": "app", "private": true}'
python_project=$'[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"'

new_machine node node npm npx
new_project package.json "$node_project"
adopt 'Only Node, in a Node project' npx --yes banister
teammate 'npm ci' node npm
expect 'the project has the binary that was packed' 0 cmp "$binary" node_modules/.bin/banister-native

new_machine uv uv uvx
new_project pyproject.toml "$python_project"
adopt 'Only uv, in a Python project' uvx banister
teammate 'uv sync --locked' uv
expect 'the project has the binary that was packed' 0 cmp "$binary" .venv/bin/banister

new_machine node-elsewhere node npm npx
new_project go.mod 'module example.com/app'
adopt 'Only Node, in a Go project' npx --yes banister

new_machine uv-elsewhere uv uvx
new_project go.mod 'module example.com/app'
adopt 'Only uv, in a Go project' uvx banister

for manager in pnpm:pnpm-lock.yaml yarn:yarn.lock bun:bun.lock; do
  lock_file=${manager#*:} manager=${manager%:*}
  if ! command -v "$manager" >/dev/null; then
    echo "== $manager is not installed, and was not tried"
    continue
  fi
  new_machine "$manager" node npm npx env "$manager"
  new_project package.json '{"name": "app", "private": true, "dependencies": {"inner": "file:./inner"}}'
  mkdir inner
  commit . work inner/package.json '{"name": "inner", "version": "1.0.0"}'
  expect "$manager makes its lock file" 0 on "$manager" install
  commit . work "$lock_file" "$(cat "$lock_file")"
  adopt "Node, in a project of $manager" npx --yes banister
  teammate "$manager install --frozen-lockfile" node "$manager"
done

if command -v pwsh >/dev/null; then
  echo '== PowerShell'
  new_machine powershell
  # Some builds of pwsh do not start through a link.
  printf '#!/bin/sh\nexec "%s" "$@"\n' "$(command -v pwsh)" >"$machine/bin/pwsh"
  chmod +x "$machine/bin/pwsh"
  new_project go.mod 'module example.com/app'
  in_powershell=(hook pwsh -NoProfile -Command)
  expect 'init' 0 on "$binary" init --yes --agent claude,codex,gemini,copilot,cursor
  expect 'without a binary, the hook says so and lets work go on' 0 "${in_powershell[@]}"
  shows '{"systemMessage":"Banister guards'
  expect 'init --strict' 0 on "$binary" init --yes --strict
  expect 'now it refuses' 2 "${in_powershell[@]}"
  shows 'the project requires it'
  ln -s "$(type -P false)" "$machine/bin/banister"
  expect 'so it does when the binary fails' 2 "${in_powershell[@]}"
  ln -sf "$binary" "$machine/bin/banister"
  expect "doctor tries each client's line there" 0 on banister doctor
  lacks 'in PowerShell'
  sed -i 's/"command": "set piped/"command": "echo >\&2; set piped/' .gemini/settings.json
  expect 'and tells of one that PowerShell cannot parse' 0 on banister doctor
  shows 'in .gemini/settings.json fails in PowerShell'
else
  echo '== PowerShell is not installed, and was not tried'
fi

echo '== Other ways to install'
new_machine global node npm
new_project go.mod 'module example.com/app'
expect 'npm installs it globally' 0 on npm install --global --prefix "$machine" banister
expect 'init' 0 on banister init --yes
remove_installers
is_guarded

new_machine bare node npm
cd "$machine"
expect 'npm leaves out the binary' 0 on npm install --omit=optional banister
expect 'the command then says so' 2 on node_modules/.bin/banister --version
shows 'is not installed'

"$python" -m venv "$machine/venv"
expect 'pip installs the wheel' 0 on venv/bin/pip install --index-url "$registry/simple" banister
expect 'and its command checks a change' 1 on venv/bin/banister -C "$(new_repository "$machine/leaky" && echo "$machine/leaky")" check
shows 'deny[secret]'
