#!/usr/bin/env bash
# Lints the workflows that `init` writes, and runs the two that re-run the check under act in host mode.
#
#   cargo build && tests/heavy/rerun.sh
#
# Needs root, act, actionlint, zizmor, ip, git, curl, jq and Python. It runs in a network namespace that has loopback only.
#   BANISTER  the binary that writes the workflows [target/debug/banister]
set -euo pipefail
[[ -n ${ISOLATED:-} ]] || ISOLATED=1 exec unshare --net bash "$0"
ip link set lo up
# shellcheck source=tests/heavy/common.sh
source "$(dirname "$0")/common.sh"

banister=$(realpath "${BANISTER:-$project/target/debug/banister}")
export HOME=$scratch/home ACT_DISABLE_VERSION_CHECK=1 XDG_CACHE_HOME=$scratch/home/.cache
new_repository "$scratch/repository"
cd "$scratch/repository"
head=$(git rev-parse clean)
expect 'init writes the workflows' 0 "$banister" init --yes --action "acme/banister@$head"
expect 'actionlint accepts them' 0 actionlint
expect 'zizmor accepts them' 0 zizmor --offline .

timeout 600 python3 "$project/tests/heavy/actions_api.py" 8000 "$scratch" 2>/dev/null &
server=$!
trap 'kill "$server"; [[ -n ${SCRATCH:-} ]] || rm -rf "$scratch"' EXIT
curl --silent --output /dev/null --retry 60 --retry-delay 1 --retry-connrefused http://127.0.0.1:8000/

# run_workflow FILE EVENT PAYLOAD
run_workflow() {
  echo "$3" >"$scratch/event.json"
  act "$2" --workflows ".github/workflows/$1" --eventpath "$scratch/event.json" \
    --platform ubuntu-latest=-self-hosted --container-daemon-socket - --action-offline-mode --no-cache-server \
    --secret GITHUB_TOKEN=not-a-real-token --env GITHUB_API_URL=http://127.0.0.1:8000 --env GITHUB_REPOSITORY=acme/app
}

# review STATE BODY [EARLIER_BODY]
review() {
  run_workflow banister-review.yml pull_request_review \
    "{\"review\": {\"state\": \"$1\", \"body\": \"$2\"}, \"changes\": {\"body\": {\"from\": \"${3:-}\"}}}"
}

signal='The check will be run again'
for state in approved dismissed changes_requested; do
  expect "a review that is $state signals" 0 review "$state" ''
  shows "$signal"
done
expect 'the command signals' 0 review commented 'Fine.\n/banister approve'
shows "$signal"
expect 'taking the command out signals' 0 review commented 'Wait.' '/banister approve'
shows "$signal"
expect 'a plain comment does not' 0 review commented 'Why?'
lacks "$signal"

# rerun STATE FIELDS [CONCLUSION]: the signal of a review in STATE has ended, and run 2 has these FIELDS.
# The other runs are older, of another event, of another branch or of another commit.
rerun() {
  : >"$scratch/reruns"
  jq --null-input --arg head "$head" "[{id: 1}, {id: 2, $2}, {id: 3, event: \"push\"},
      {id: 4, head_branch: \"other\"}, {id: 5, head_sha: \"other\"}]
    | map({event: \"pull_request\", head_branch: \"clean\", head_sha: \$head, status: \"completed\"} + .)" \
    >"$scratch/runs.json"
  run_workflow banister-rerun.yml workflow_run "{\"workflow_run\": {\"event\": \"pull_request_review\",
    \"conclusion\": \"${3:-success}\", \"display_title\": \"Review $1\", \"head_sha\": \"$head\", \"head_branch\": \"clean\"}}"
}

restarted() { [[ $(<"$scratch/reruns") == "$1" ]] || fail "it restarted: $(<"$scratch/reruns")"; }

expect 'an approval re-runs the newest failed run' 0 rerun approved 'conclusion: "failure"'
restarted 2
expect 'a dismissal re-runs a run that passed' 0 rerun dismissed 'conclusion: "success"'
restarted 2
expect 'an approval leaves a run that passed' 0 rerun approved 'conclusion: "success"'
restarted ''
expect 'a skipped signal re-runs nothing' 0 rerun commented 'conclusion: "failure"' skipped
restarted ''
SECONDS=0
expect 'a run in progress is awaited' 0 rerun approved 'status: "in_progress"'
restarted 2
((SECONDS >= 10)) || fail 'it did not wait'
expect 'a run that is too old is an error' 1 rerun approved 'expired: true'
shows 'Close and reopen'

echo 'All passed.'
