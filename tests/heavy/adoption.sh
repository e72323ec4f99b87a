#!/usr/bin/env bash
# Adopts Banister in a copy of any repository: `init`, `doctor`, the project's own lint, and the pull request through `ci`.
#
#     tests/heavy/adoption.sh target/debug/banister REPOSITORY INSTALL LINT [FLAG...]
#
# INSTALL and LINT are the project's own shell commands, such as 'npm ci' and 'npm run lint'. The flags go to `init`.
# It runs the project's code, and needs its toolchain and actionlint. Set SCRATCH to a folder to keep the copy.
set -euo pipefail
# shellcheck source=tests/heavy/common.sh
source "$(dirname "$0")/common.sh"

binary=$(realpath "$1") repository=$2 install=$3 lint=$4
shift 4
mkdir "$scratch/bin"
ln -s "$binary" "$scratch/bin/banister"
export PATH=$scratch/bin:$PATH XDG_STATE_HOME=$scratch/state XDG_CONFIG_HOME=$scratch/config CLAUDE_CONFIG_DIR=$scratch/claude

git clone --quiet "$repository" "$scratch/project"
cd "$scratch/project"
branch=$(git branch --show-current) base=$(git rev-parse HEAD)
expect 'the dependencies install' 0 sh -c "$install"
expect 'the lint passes before' 0 sh -c "$lint"
# What the install left behind is no part of the pull request.
git checkout --quiet -- .
git ls-files --others --exclude-standard --directory | sed 's|^|/|' >>.git/info/exclude
git switch --quiet --create adopt

expect 'init' 0 banister init --yes --action example/banister@v1 "$@"
git add --all
expect 'a second init changes nothing' 0 banister init --yes "$@"
shows 'Nothing to change'
expect 'doctor' 0 banister doctor
expect 'the workflows are valid' 0 actionlint -ignore 'too old' .github/workflows/banister*.yml
expect 'the lint passes after' 0 sh -c "$lint"
expect 'the lint rewrote nothing' 0 git diff --exit-code
expect 'the hooks accept the commit' 0 git commit --message 'chore: adopt banister'

printf '{"pull_request": {"number": 1, "title": "chore: adopt banister", "user": {"login": "dev"}, "head": {"sha": "%s"},
  "base": {"ref": "%s", "sha": "%s"}}, "repository": {"default_branch": "%s"}}\n' \
  "$(git rev-parse HEAD)" "$branch" "$base" "$branch" >"$scratch/event.json"
expect 'the pull request is green' 0 env -u GITHUB_TOKEN GITHUB_EVENT_NAME=pull_request GITHUB_EVENT_PATH="$scratch/event.json" \
  GITHUB_WORKSPACE="$PWD" banister ci
cat "$log"
