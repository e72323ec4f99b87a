#!/usr/bin/env bash
# Runs real test runners under Banister: whole, with one test chosen, and with a file that does not load.
# Where faults share a start or a build, it also proves a small change.
#
#   tests/heavy/runners.sh [RUNNER...]
#
# The projects are in tests/cases/runners.yml. Without arguments, all of them run. These must be on the PATH:
#
#   pytest           pytest with pytest-xdist, tox, uv and make
#   jest, vitest, mocha   the runner, npm, pnpm and yarn
#   go, cargo, nextest    the toolchain, and cargo-nextest
#   rspec, phpunit   Debian's ruby-rspec and phpunit
#   maven, gradle    Debian's maven, gradle, junit4, libsurefire-java, libmaven-compiler-plugin-java
#                    and libmaven-resources-plugin-java, since both build offline
#   dotnet           the SDK
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

runners=("$@")
((${#runners[@]})) || mapfile -t runners < <(sed -n 's/^- runner: //p' tests/cases/runners.yml)
for runner in "${runners[@]}"; do
  echo "- $runner"
  RUNNER=$runner cargo test --quiet --lib checks::runners::real::one_runner -- --ignored
  RUNNER=$runner cargo test --quiet --test cli proof_runs::one_runner -- --ignored
done
