# shellcheck shell=bash
# Shared by the Action's steps. They keep to bash 3.2, which is what macOS has.

# Reports an error and exits with Banister's code for "could not check".
fail() {
  local message=${1//%/%25}
  message=${message//$'\r'/%0D}
  echo "::error title=Banister::${message//$'\n'/%0A}"
  exit 2
}

# The SHA-256 of standard input.
sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# Names the source in the current folder by its content. A release publishes this beside its binaries.
source_digest() {
  local sources file
  sources=$(find Cargo.toml Cargo.lock build.rs src -type f | LC_ALL=C sort)
  {
    echo "$sources"
    while IFS= read -r file; do cat "$file"; done <<<"$sources"
  } | sha256
}

crate_version() {
  sed -n '/^version = /{s/.*"\(.*\)".*/\1/p;q;}' Cargo.toml
}

# What the name of a program ends with on this system.
program_suffix() {
  case $(uname -s) in MINGW* | MSYS* | CYGWIN*) echo .exe ;; esac
}
