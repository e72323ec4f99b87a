#!/usr/bin/env bash
# Puts the released binary of the Action's own source into the empty folder $1, as `banister`.
# Succeeds without it when there is no such binary.
set -euo pipefail
# shellcheck source=action/common.sh
source "$(dirname "$0")/common.sh"

folder=$1
cd "$(dirname "$0")/.."
tag=v$(crate_version)
release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$tag

none() {
  echo "$1, so Banister is built from source."
  exit
}

# fetch NAME: saves a file of the release and prints the HTTP status, or 000 if the transfer failed.
fetch() {
  local status
  status=$(curl --silent --show-error --location --retry 2 --connect-timeout 20 --max-time 300 \
    --proto-redir '=https' --output "$folder/$1" --write-out '%{http_code}' "$release/$1") || status=000
  echo "$status"
}

checksum_of() {
  awk -v name="$1" '$2 == name { print $1 }' "$folder/SHA256SUMS"
}

fetch_verified() {
  local status
  status=$(fetch "$1")
  [[ $status == 200 ]] || fail "Could not download $release/$1 (HTTP status $status)."
  [[ $(sha256 <"$folder/$1") == "$(checksum_of "$1")" ]] || fail "$release/$1 does not match its checksum."
}

case $(uname -s)-$(uname -m) in
  Linux-x86_64) target=x86_64-unknown-linux-musl ;;
  Linux-aarch64) target=aarch64-unknown-linux-musl ;;
  Darwin-x86_64) target=x86_64-apple-darwin ;;
  Darwin-arm64) target=aarch64-apple-darwin ;;
  MINGW*-x86_64 | MSYS*-x86_64) target=x86_64-pc-windows-msvc ;;
  *) none 'No binary is released for this system' ;;
esac
asset=banister-$target$(program_suffix)

[[ -n $ACTION_REPOSITORY ]] || none 'The Action runs from a local folder'
command -v curl >/dev/null || none '::warning title=Banister::The runner has no curl'
status=$(fetch SHA256SUMS)
[[ $status != 404 ]] || none "There is no release $tag"
[[ $status == 200 ]] || none "::warning title=Banister::The release $tag is out of reach (HTTP status $status)"
# Enterprise Server in private mode answers with its login page, and with status 200.
! grep -qi '<html' "$folder/SHA256SUMS" || none "::warning title=Banister::The release $tag is behind a login page"

# Between releases, Cargo.toml still has the last one's version.
fetch_verified source-digest
[[ $(<"$folder/source-digest") == "$(source_digest)" ]] || none "This source differs from the release $tag"
[[ -n $(checksum_of "$asset") ]] || none "The release $tag has no $asset"

fetch_verified "$asset"
chmod +x "$folder/$asset"
mv "$folder/$asset" "$folder/banister$(program_suffix)"
echo "Downloaded $asset of $tag and verified its checksum."
