ARG BUILD_IMAGE=rust:1.95-slim-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked && cp target/release/banister /usr/local/bin/

FROM ${BASE_IMAGE}
# Debian's git brings 45 MB of Perl for commands that Banister never runs.
# A mounted workspace belongs to some other user, which git refuses unless told otherwise.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git tini \
    && dpkg --purge --force-depends liberror-perl perl libperl5.36 perl-modules-5.36 \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system safe.directory '*'
COPY --from=build /usr/local/bin/banister /usr/local/bin/
COPY LICENSE /usr/share/doc/banister/
LABEL org.opencontainers.image.title="Banister" org.opencontainers.image.licenses="MIT"

# No USER and no WORKDIR: GitHub runs a container step as root, in a folder of its own choice.
# tini passes Ctrl-C on and reaps what a check leaves behind.
ENTRYPOINT ["tini", "-s", "--", "banister"]
CMD ["check"]
