#!/usr/bin/env bash
# Builds the Dockerfile with buildah and runs the image on a workspace that another user owns.
#
#   DEBIAN_MIRROR=URL tests/heavy/image.sh
#
# Needs root, buildah, mmdebstrap, jq, git and Rust. No image is pulled: Debian from the mirror, with this
# machine's Rust mounted into it, stands in for the two bases. Set SCRATCH to a folder to keep the bases and
# the compiled crates between runs. CARGO_PROFILE_* and CARGO_BUILD_JOBS reach the build stage.
set -euo pipefail
: "${DEBIAN_MIRROR:?set it to the URL of a Debian mirror}"
# shellcheck source=tests/heavy/common.sh
source "$(dirname "$0")/common.sh"

export BUILDAH_ISOLATION=chroot
buildah() { command buildah --root "$scratch/store" --runroot "$scratch/run" --storage-driver vfs "$@"; }

# stand_in NAME MMDEBSTRAP_OPTION...
stand_in() {
  local name=$1 container setting
  shift
  buildah inspect --type image "localhost/$name" >/dev/null 2>&1 && return
  [[ -f $scratch/$name.tar ]] || mmdebstrap --quiet "$@" bookworm "$scratch/$name.tar" "$DEBIAN_MIRROR"
  container=$(buildah from scratch)
  buildah add --quiet "$container" "$scratch/$name.tar" / >/dev/null
  buildah config --env PATH=/rust/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
  if [[ $name == rust ]]; then
    for setting in "${!CARGO_PROFILE_@}" "${!CARGO_BUILD_JOBS@}"; do
      buildah config --env "$setting=${!setting}" "$container"
    done
    buildah config --env CARGO_HOME=/cargo --env CARGO_NET_OFFLINE=true "$container"
  fi
  buildah commit --quiet --rm "$container" "localhost/$name" >/dev/null
}

stand_in rust --variant=essential --include=gcc,libc6-dev
stand_in debian --variant=apt --dpkgopt='path-exclude=/usr/share/'{doc,info,locale,man}'/*'

cargo fetch --locked --manifest-path "$project/Cargo.toml"
mkdir -p "$scratch/target"
buildah build --pull-never --tag localhost/banister \
  --build-arg BUILD_IMAGE=localhost/rust --build-arg BASE_IMAGE=localhost/debian \
  --volume "$(rustc --print sysroot):/rust:ro" --volume "${CARGO_HOME:-$HOME/.cargo}/registry:/cargo/registry:ro" \
  --volume "$scratch/target:/source/target" "$project"
buildah images localhost/banister

container=$(buildah from --pull-never localhost/banister)
# `buildah run` ignores the entry point, so it is read from the image.
mapfile -t entry_point < <(buildah inspect --type image localhost/banister | jq -r '.OCIv1.config.Entrypoint[]')

workspace=$scratch/workspace
new_repository "$workspace"
push_event "$workspace" clean >"$workspace/.git/clean.json"
push_event "$workspace" leaky >"$workspace/.git/leaky.json"
chown -R 1234:1234 "$workspace"

options=()
inside() {
  buildah run --volume "$workspace:/github/workspace" --workingdir /github/workspace "${options[@]}" "$container" -- "$@"
}
banister() { inside "${entry_point[@]}" "$@"; }

expect 'the image has CA certificates' 0 inside test -s /etc/ssl/certs/ca-certificates.crt
expect 'git would refuse this workspace by itself' 128 inside env GIT_CONFIG_NOSYSTEM=1 git status
shows 'dubious ownership'

for user in 0:0 1234:1234 4321:4321; do
  options=(--user "$user")
  expect "check passes a clean range as $user" 0 banister check --base main --head clean
  expect "check blocks a secret as $user" 1 banister check --base main --head leaky
  shows settings.txt
done

options=()
expect 'a failing check blocks' 1 banister check --base leaky~ --skip secret --run 'exit 3'
shows check-failed

options=(--env GITHUB_ACTIONS=true --env GITHUB_EVENT_NAME=push --env GITHUB_EVENT_PATH=.git/clean.json)
expect 'ci passes a clean push' 0 banister ci
options=(--env GITHUB_ACTIONS=true --env GITHUB_EVENT_NAME=push --env GITHUB_EVENT_PATH=.git/leaky.json)
expect 'ci blocks a secret' 1 banister ci
shows '::error file=settings.txt'

buildah rm "$container" >/dev/null
echo 'All passed.'
