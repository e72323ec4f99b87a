name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    name: test
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: The tag is the crate's version
        run: source action/common.sh && test "$GITHUB_REF_NAME" = "v$(crate_version)"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo test --locked

  build:
    name: ${{ matrix.target }}
    needs: test
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update
      - run: cargo build --release --locked --target "$TARGET"
        env:
          CC_x86_64_unknown_linux_musl: musl-gcc
          CC_aarch64_unknown_linux_musl: musl-gcc
      - name: Name the binary and try it
        run: |
          source action/common.sh
          binary=dist/banister-$TARGET$(program_suffix)
          mkdir dist
          cp "target/$TARGET/release/banister$(program_suffix)" "$binary"
          "$binary" check --all
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.target }}
          path: dist/
          if-no-files-found: error

  packages:
    name: packages
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: binaries
          merge-multiple: true
      - name: Pack the binaries
        run: |
          pairs=()
          for binary in binaries/banister-*; do
            target=${binary#binaries/banister-}
            pairs+=("${target%.exe}=$binary")
          done
          packaging/build.py dist "${pairs[@]}"
      - name: Try the packages for this machine
        run: |
          pipx install uv
          tests/heavy/packages.sh binaries/banister-x86_64-unknown-linux-musl x86_64-unknown-linux-musl
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: packages
          path: dist/
          if-no-files-found: error

  publish:
    name: publish
    needs: packages
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write # the release
      id-token: write # signs the attestations
      attestations: write # stores them
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - name: Write the checksums
        run: |
          source action/common.sh
          source_digest >dist/source-digest
          cp LICENSE dist/
          cd dist
          sha256sum banister-* source-digest >SHA256SUMS
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        if: ${{ !github.event.repository.private }} # a private one needs Enterprise Cloud for it
        with:
          subject-checksums: dist/SHA256SUMS
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes --prerelease="$IS_PRERELEASE"

  # Off until the names are registered, and this workflow is their trusted publisher.
  registries:
    name: registries
    needs: publish
    if: vars.PUBLISH_PACKAGES == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: registries
    permissions:
      id-token: write # npm and PyPI take it in place of a stored token
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: packages
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: "24"
          package-manager-cache: false
      - name: Publish to npm, the platforms first
        env:
          TAG: ${{ contains(github.ref_name, '-') && 'next' || 'latest' }}
        run: |
          for package in ./banister-{darwin,linux,win32}-*.tgz "./banister-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish --access public --tag "$TAG" "$package"
          done
      - name: Publish to PyPI
        run: pipx run uv publish --trusted-publishing always ./*.whl

  image:
    name: image
    needs: publish
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      packages: write # the image
      id-token: write # signs the attestation
      attestations: write # stores it
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build, try and push the image
        id: image
        env:
          TOKEN: ${{ github.token }}
        run: |
          name=ghcr.io/${GITHUB_REPOSITORY,,}
          image=$name:${GITHUB_REF_NAME#v}
          docker build --tag "$image" --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          docker run --rm --volume "$PWD:/repo:ro" --workdir /repo "$image" check --all
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$image"
          pushed=$(docker inspect --format '{{index .RepoDigests 0}}' "$image")
          printf '%s\n' "name=$name" "digest=${pushed#*@}" >>"$GITHUB_OUTPUT"
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        if: ${{ !github.event.repository.private }} # a private one needs Enterprise Cloud for it
        with:
          subject-name: ${{ steps.image.outputs.name }}
          subject-digest: ${{ steps.image.outputs.digest }}
          push-to-registry: true
          create-storage-record: false
