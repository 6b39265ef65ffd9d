# An image of a few programs: the content of the build's directory, on Debian.
ARG BASE=docker.io/library/debian:bookworm-slim
FROM $BASE
COPY . /
ENV PATH=/:/usr/bin
USER 65532:65532
# What CAPZ expects. The others name their command.
ENTRYPOINT ["/manager"]
