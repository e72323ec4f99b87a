#!/usr/bin/env bash
# Runs `banister ci` against a server whose certificate comes from a private authority.
#
#   cargo build && tests/heavy/certificates.sh
#
# Needs root, openssl, ip, git and curl. It runs in a network namespace that has loopback only.
#   BANISTER  the binary to check with [target/debug/banister]
set -euo pipefail
[[ -n ${ISOLATED:-} ]] || ISOLATED=1 exec unshare --net bash "$0"
ip link set lo up
# shellcheck source=tests/heavy/common.sh
source "$(dirname "$0")/common.sh"

banister=$(realpath "${BANISTER:-$project/target/debug/banister}")
export HOME=$scratch/home NO_PROXY=127.0.0.1 no_proxy=127.0.0.1
new_repository "$scratch/repository"
cd "$scratch"
certificate=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1)
"${certificate[@]}" -subj /CN=authority -keyout authority.key -out authority.pem 2>/dev/null
"${certificate[@]}" -subj /CN=server -keyout server.key -out server.pem -CA authority.pem -CAkey authority.key \
  -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE 2>/dev/null

# It answers every request with a web page, which Banister names once it trusts the server.
timeout 600 openssl s_server -quiet -www -accept 127.0.0.1:8443 -cert server.pem -key server.key >/dev/null 2>&1 &
server=$!
trap 'kill "$server"; [[ -n ${SCRATCH:-} ]] || rm -rf "$scratch"' EXIT
curl --silent --output /dev/null --cacert authority.pem --retry 60 --retry-delay 1 --retry-connrefused https://127.0.0.1:8443/

echo '{"issue": {"number": 1, "pull_request": {}}}' >event.json
export GITHUB_EVENT_NAME=issue_comment GITHUB_EVENT_PATH=$scratch/event.json GITHUB_REPOSITORY=acme/app \
  GITHUB_API_URL=https://127.0.0.1:8443 GITHUB_TOKEN=not-a-real-token

NODE_EXTRA_CA_CERTS='' expect 'an unknown authority is refused' 2 "$banister" -C repository ci
shows UnknownIssuer
NODE_EXTRA_CA_CERTS=$scratch/authority.pem expect 'the named authority is trusted' 2 "$banister" -C repository ci
shows 'a web page'

echo 'All passed.'
