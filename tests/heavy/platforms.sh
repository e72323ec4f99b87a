#!/usr/bin/env bash
# Builds Banister for the other platforms on Linux x86_64, and runs the command cases wherever an emulator can.
#
#     tests/heavy/platforms.sh [musl-x86_64] [musl-arm64] [windows] [macos]    # all of them if none is named
#
# It builds the standard library too, so it needs Rust's `rust-src` component and no target's. It also needs:
#
#     pip install cargo-zigbuild==0.24.1 ziglang==0.15.2
#     apt-get install gcc-mingw-w64-x86-64-posix wine wine64 qemu-user
#
# macOS is only type-checked, since linking needs Apple's SDK.
# Each build takes about 5 minutes on 2 cores, and the cases under qemu about 20 minutes of CPU.
set -euo pipefail
# shellcheck source=tests/heavy/common.sh
source "$(dirname "$0")/common.sh"

cd "$project"
built=${CARGO_TARGET_DIR:-$project/target}
cases=$project/tests/heavy/platform_cases.py
options=(--quiet --locked -Zbuild-std)
export RUSTC_BOOTSTRAP=1

# zig brings the C library and its start-up files.
build_musl() {
  env "CARGO_TARGET_${1^^}_UNKNOWN_LINUX_MUSL_RUSTFLAGS=-Clink-self-contained=no" \
    cargo zigbuild "${options[@]}" --target "$1-unknown-linux-musl"
}

# musl PROCESSOR [FLAG...]
musl() {
  build_musl "$1"
  "$cases" "${@:2}" "$built/$1-unknown-linux-musl/debug/banister"
}

windows() {
  local target=x86_64-pc-windows-gnu
  cargo build "${options[@]}" --target "$target"
  build_musl x86_64
  (
    export HOME=$scratch WINEPREFIX=$scratch/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    mkdir "$WINEPREFIX"
    trap 'wineserver --kill' EXIT
    wineserver --persistent
    wine wineboot --init >"$log" 2>&1
    # Wine links its user's folders to those in HOME, where Windows has real ones.
    find "$WINEPREFIX/drive_c/users" -type l -delete
    # Rust's random numbers come from a library that Wine 8 lacks.
    x86_64-w64-mingw32-gcc -shared -xc - -ladvapi32 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
C
    "$cases" --wine "$built/x86_64-unknown-linux-musl/debug/banister" "$built/$target/debug/banister.exe"
  )
}

(($#)) || set -- musl-x86_64 musl-arm64 windows macos
for platform; do
  echo "== $platform"
  case $platform in
    musl-x86_64) musl x86_64 ;;
    musl-arm64) musl aarch64 --emulator qemu-aarch64 ;;
    windows) windows ;;
    macos) cargo-zigbuild check "${options[@]}" --target aarch64-apple-darwin && echo 'type check: passed' ;;
    *) echo "unknown platform: $platform" >&2 && exit 2 ;;
  esac
done
