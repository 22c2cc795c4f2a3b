# make images builds the three targets: match2, weaviate and weaviate-remote. docs/containers.md lists the arguments.

ARG BUILD_IMAGE=golang:1.26-bookworm
# Any image with apt, libstdc++ and a glibc at least as new as BUILD_IMAGE's.
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS source
# pip downloads ONNX Runtime.
RUN apt-get update && apt-get install -y --no-install-recommends python3-pip && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .

FROM source AS build-match2
ARG FETCH_TARGET=fetch
ENV MATCH2_HOME=/opt/match2
RUN --mount=type=cache,target=/root/.cache/go-build make bin/match2 licences ${FETCH_TARGET}
# Models that are fetched on request, such as match2-multilingual.
ARG MODELS
RUN bin/match2 fetch ${MODELS}
# The image may run as any user.
RUN chmod -R a+rX /opt/match2

FROM source AS build-weaviate
ARG WEAVIATE
RUN --mount=type=cache,target=/root/.cache/go-build make bin/weaviate licences PROGRAM=bin/weaviate WEAVIATE=${WEAVIATE}

FROM source AS build-weaviate-remote
ARG WEAVIATE
RUN --mount=type=cache,target=/root/.cache/go-build make bin/weaviate-remote licences PROGRAM=bin/weaviate-remote WEAVIATE=${WEAVIATE}

FROM ${BASE_IMAGE} AS base
# curl runs the health checks.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl && rm -rf /var/lib/apt/lists/* \
    && useradd --no-log-init --uid 10001 --user-group --create-home match2 \
    && install -d -o match2 -g match2 /var/lib/weaviate /var/lib/match2
ENV DISABLE_TELEMETRY=true ORT_DISABLE_TELEMETRY=1 MATCH2_HOME=/opt/match2
USER 10001:10001

FROM base AS weaviate-base
ENV PERSISTENCE_DATA_PATH=/var/lib/weaviate ENABLE_MODULES=reranker-match2
WORKDIR /var/lib/weaviate
EXPOSE 8080 50051
HEALTHCHECK --interval=10s --start-period=5m CMD ["curl", "-fsS", "http://127.0.0.1:8080/v1/.well-known/ready"]
# Where the official image has it, and so where Weaviate's Helm chart looks.
ENTRYPOINT ["/bin/weaviate"]
CMD ["--host", "0.0.0.0", "--port", "8080", "--scheme", "http"]

# Scores only through MATCH2_URL, so it holds no model.
FROM weaviate-base AS weaviate-remote
COPY --from=build-weaviate-remote /src/bin/weaviate-remote /bin/weaviate
COPY --from=build-weaviate-remote /src/.build/licences /usr/share/doc/match2

FROM weaviate-base AS weaviate
# On the data's volume, under a name that no collection can have.
ENV MATCH2_STORE=/var/lib/weaviate/match2.store
COPY --from=build-match2 /opt/match2 /opt/match2
COPY --from=build-weaviate /src/bin/weaviate /bin/weaviate
COPY --from=build-match2 /src/.build/licences /usr/share/doc/match2
COPY --from=build-weaviate /src/.build/licences /usr/share/doc/match2

FROM base AS match2
COPY --from=build-match2 /opt/match2 /opt/match2
COPY --from=build-match2 /src/bin/match2 /bin/match2
COPY --from=build-match2 /src/.build/licences /usr/share/doc/match2
ENV MATCH2_STORE=/var/lib/match2
VOLUME /var/lib/match2
EXPOSE 8090
HEALTHCHECK --interval=10s --start-period=1m CMD ["curl", "-fsS", "http://127.0.0.1:8090/.well-known/ready"]
ENTRYPOINT ["/bin/match2"]
# It refuses to start without MATCH2_API_KEY.
CMD ["serve", "--no-fetch", "--listen", "0.0.0.0:8090"]
