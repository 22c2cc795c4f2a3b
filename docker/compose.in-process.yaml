# Our Weaviate, scoring in its own process.
name: match2-in-process
services:
  weaviate:
    extends: {file: services.yaml, service: weaviate}
    image: match2-weaviate:local
    pull_policy: never
    build: {context: .., dockerfile: docker/Dockerfile, target: weaviate}
    environment:
      ENABLE_MODULES: reranker-match2
volumes:
  weaviate-data:
