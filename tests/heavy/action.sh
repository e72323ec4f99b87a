#!/usr/bin/env bash
# Runs action.yml under act in host mode, on real git repositories.
#
#   cargo build && tests/heavy/action.sh
#
# Needs root, act, ip, git, curl, Rust, Python and Node.js. It runs in a network namespace that has loopback only.
#   BANISTER       the binary to check with [target/debug/banister]
#   ACTIONS_CACHE  a checkout of actions/cache at the commit that action.yml pins
#   FROM_SOURCE    if set, the Action also builds the real source, unoptimised, from crates fetched earlier
set -euo pipefail
: "${ACTIONS_CACHE:?set it to a checkout of actions/cache}"
[[ -n ${ISOLATED:-} ]] || ISOLATED=1 exec unshare --net bash "$0"
ip link set lo up
# shellcheck source=tests/heavy/common.sh
source "$(dirname "$0")/common.sh"

banister=$(realpath "${BANISTER:-$project/target/debug/banister}")
cache_action=$(grep -om1 'actions/cache/restore@[0-9a-f]*' "$project/action.yml")
crates=${CARGO_HOME:-$HOME/.cargo}/registry
export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup} CARGO_HOME=$scratch/cargo HOME=$scratch/home
export RUSTUP_DIST_SERVER=file://$scratch/absent ACT_DISABLE_VERSION_CHECK=1 XDG_CACHE_HOME=$HOME/.cache
action=$scratch/action repository=$scratch/repository
rm -rf "${scratch:?}"/{home,cargo,action,origin.git}
copy_project "$action"
new_repository "$repository"
git -C "$repository" checkout --quiet -b merge main
git -C "$repository" merge --quiet --no-ff --no-edit leaky
git clone --quiet --bare "$repository" "$scratch/origin.git"

# Stands in for GitHub's release downloads.
mkdir -p "$scratch/server"
timeout 3600 python3 -m http.server --bind 127.0.0.1 --directory "$scratch/server" 8000 >/dev/null 2>&1 &
server=$!
trap 'kill "$server"; [[ -n ${SCRATCH:-} ]] || rm -rf "$scratch"' EXIT
curl --silent --output /dev/null --retry 60 --retry-delay 1 --retry-connrefused http://127.0.0.1:8000/

# publish: releases the Action's present source, with a script for a binary.
publish() (
  cd "$action"
  # shellcheck source=action/common.sh
  source action/common.sh
  release=$scratch/server/local/banister/releases/download/v$(crate_version)
  mkdir -p "$release"
  source_digest >"$release/source-digest"
  cd "$release"
  printf '#!/bin/sh\necho "released $*"\n' >"banister-$(uname -m)-unknown-linux-musl"
  sha256sum banister-* source-digest >SHA256SUMS
)

pull_request_event() {
  cat <<JSON
{"number": 1, "repository": {"default_branch": "main"}, "pull_request": {
  "number": 1, "title": "chore: add settings", "user": {"login": "author", "type": "User"},
  "base": {"ref": "main", "sha": "$(git -C "$1" rev-parse main)"},
  "head": {"ref": "leaky", "sha": "$(git -C "$1" rev-parse leaky)"}}}
JSON
}

# run_action BRANCH INPUT...: a job on a depth-1 clone of BRANCH. Each input is a line of YAML.
# The event is a push to `main` or, for the branch `merge`, a pull request from `leaky`.
run_action() {
  local branch=$1 event=push
  shift
  # A hosted runner starts each job afresh.
  rm -rf "$HOME/.cache/act/tool_cache"
  [[ $branch != merge ]] || event=pull_request
  "${event}_event" "$repository" "$branch" >"$scratch/event.json"
  cat >"$scratch/workflow.yml" <<YAML
on: $event
jobs:
  check:
    runs-on: ubuntu-latest
    env: {${job_variables:-}}
    steps:
      - run: git clone --quiet --depth 1 --branch $branch file://$scratch/origin.git . && ${before:-true}
      - id: banister
        uses: local/banister@test
        with:
          token: not-a-real-token
$(printf '          %s\n' "$@")
      - if: always()
        run: echo "result=\${{ steps.banister.outputs.result }} blocking=\${{ steps.banister.outputs.blocking }}"
YAML
  act "$event" --directory "$repository" --workflows "$scratch/workflow.yml" --eventpath "$scratch/event.json" \
    --platform ubuntu-latest=-self-hosted --container-daemon-socket - --action-offline-mode \
    --cache-server-addr 127.0.0.1 --secret GITHUB_TOKEN=unused --env GITHUB_API_URL=http://127.0.0.1:1 \
    --env GITHUB_SERVER_URL=http://127.0.0.1:8000 --local-repository "local/banister@test=$action" \
    --local-repository "actions/cache@${cache_action#*@}=$(realpath "$ACTIONS_CACHE")"
}

if [[ -n ${FROM_SOURCE:-} ]]; then
  mkdir "$CARGO_HOME"
  ln -s "$crates" "$CARGO_HOME/registry"
  printf '%s\n' net.offline=true profile.release.opt-level=0 'profile.release.lto="off"' >"$CARGO_HOME/config.toml"
  expect 'it builds the real source, which blocks a secret' 1 run_action leaky
  shows 'result=blocked blocking=1'
  expect 'the cached build passes a clean push' 0 run_action clean
  shows 'Cache restored'
  shows result=passed
fi

# A one-file crate takes the place of the source: these cases are about the Action's steps, and build in seconds.
rm -r "$action/src"
mkdir "$action/src"
echo 'fn main() { println!("first {:?}", std::env::args().skip(1).collect::<Vec<_>>()); }' >"$action/src/main.rs"
sed '/^$/q' "$project/Cargo.toml" >"$action/Cargo.toml"
cargo generate-lockfile --quiet --offline --manifest-path "$action/Cargo.toml"

before="echo absent >rust-toolchain && mkdir .cargo && echo broken >.cargo/config.toml" \
  job_variables='RUSTFLAGS: --broken, RUSTC_WRAPPER: absent, RUSTUP_TOOLCHAIN: absent, CARGO_BUILD_TARGET: absent' \
  expect "it builds despite the project's Rust settings" 0 run_action clean
shows 'There is no release'
shows Compiling
shows 'first ["ci"]'

expect 'the next run takes the binary from the cache, and inputs stay single arguments' 0 run_action clean \
  'test-command: "-a \"b\"\nc; d"' 'config: my policy.yml' 'base: b' 'head: h' 'sarif: s' 'id: i' 'comments: false' \
  'skip: a,b' 'prove: true'
shows 'Cache restored'
lacks Compiling
shows '["ci", "--run=-a \"b\"\nc; d", "--config=my policy.yml", "--base=b", "--head=h", "--sarif=s", "--skip=a,b", "--id=i", "--no-comments", "--prove"]'

publish
expect 'the release of this source is downloaded' 0 run_action clean
shows 'released ci'
lacks Compiling

binaries=("$scratch"/server/local/banister/releases/download/*/banister-*)
echo '# altered' >>"${binaries[0]}"
expect 'a wrong checksum is an error, and nothing runs' 1 run_action clean
shows 'does not match its checksum'
shows result=error
lacks 'released ci'
lacks 'first ["ci"]'

rm "${binaries[0]}"
expect 'a listed binary that is missing is an error' 1 run_action clean
shows 'Could not download'

echo '<!DOCTYPE html><html>Sign in</html>' >"$(dirname "${binaries[0]}")/SHA256SUMS"
expect "Enterprise Server's login page is no release" 0 run_action clean
shows 'behind a login page'
shows 'first ["ci"]'

publish
sed -i s/first/second/ "$action/src/main.rs"
expect 'source that changed since the release is built' 0 run_action clean
shows 'differs from the release'
shows 'second ["ci"]'
rm -r "$scratch/server/local"

sed -i 's/^rust-version = .*/rust-version = "1.999"/' "$action/Cargo.toml"
expect 'a Rust that is too old, with no way to a newer one, is an error' 1 run_action clean
shows 'Rust 1.999'
sed '/^$/q' "$project/Cargo.toml" >"$action/Cargo.toml"

echo broken >"$action/src/main.rs"
expect 'a failed build is an error' 1 run_action clean
shows 'Banister did not build'
shows result=error

expect 'a missing binary is an error' 1 run_action clean 'binary: ./absent'
shows "The input 'binary' is not an executable"
shows result=error

expect 'a misspelt boolean is an error' 1 run_action clean "binary: $banister" 'comments: nope'
shows 'must be true or false'

expect 'a clean push passes, and its tests see no token or input' 0 run_action clean "binary: $banister" \
  "test-command: '! env | grep -e ^INPUT_ -e ^GITHUB_TOKEN= && touch $scratch/tested'"
shows 'result=passed blocking=0'
rm "$scratch/tested"

expect 'a secret blocks' 1 run_action leaky "binary: $banister" "sarif: $scratch/findings.sarif"
shows 'result=blocked blocking=1'
shows file=settings.txt
lacks "$(git -C "$repository" show leaky:settings.txt)"
grep -q settings.txt "$scratch/findings.sarif"

expect "a pull request's test merge is checked, with GitHub out of reach" 1 run_action merge "binary: $banister" \
  "test-command: touch $scratch/tested"
shows 'result=blocked blocking=1'
shows file=settings.txt
rm "$scratch/tested"

expect 'a failing test blocks' 1 run_action clean "binary: $banister" 'test-command: exit 3'
shows 'result=blocked blocking=1'
shows check-failed

expect 'a missing policy file is an error' 1 run_action clean "binary: $banister" 'config: absent.yml'
shows result=error

echo 'All passed.'
