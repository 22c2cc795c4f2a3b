# Our Weaviate reads the answers, and two replicas of match2 serve score them.
name: match2-remote
services:
  weaviate:
    extends: {file: services.yaml, service: weaviate}
    image: match2-weaviate-remote:local
    pull_policy: never
    build: {context: .., dockerfile: docker/Dockerfile, target: weaviate-remote}
    environment:
      ENABLE_MODULES: reranker-match2
      MATCH2_URL: http://scorer-1:8090,http://scorer-2:8090
      MATCH2_API_KEY: ${MATCH2_API_KEY:?set it to a key of letters and digits}
    depends_on:
      scorer-1: {condition: service_healthy}
      scorer-2: {condition: service_healthy}
  scorer-1:
    extends: {file: services.yaml, service: scorer}
    build: {context: .., dockerfile: docker/Dockerfile, target: match2}
    ports:
      - 127.0.0.1:8090:8090
    volumes:
      - scorer-1-store:/var/lib/match2
  # It runs the image that scorer-1 builds.
  scorer-2:
    extends: {file: services.yaml, service: scorer}
    ports:
      - 127.0.0.1:8091:8090
    volumes:
      - scorer-2-store:/var/lib/match2
volumes:
  weaviate-data:
  scorer-1-store:
  scorer-2-store:
