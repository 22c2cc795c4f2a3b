# Weaviate's own image, with match2 serve behind its transformers modules. The service follows the collection in its command.
name: match2-stock
services:
  weaviate:
    extends: {file: services.yaml, service: weaviate}
    image: semitechnologies/weaviate:1.39.0
    command: [--host, 0.0.0.0, --port, "8080", --scheme, http]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/v1/.well-known/ready"]
      interval: 10s
      start_period: 5m
    environment:
      ENABLE_MODULES: reranker-transformers,text2vec-transformers
      # These modules set no header, so the key goes in as a password.
      RERANKER_INFERENCE_API: http://weaviate:${MATCH2_API_KEY:?set it to a key of letters and digits}@scorer:8090
      TRANSFORMERS_INFERENCE_API: http://weaviate:${MATCH2_API_KEY}@scorer:8090
    depends_on:
      scorer: {condition: service_healthy}
  scorer:
    extends: {file: services.yaml, service: scorer}
    build: {context: .., dockerfile: docker/Dockerfile, target: match2}
    # These are the names that match2 import gives.
    command: [serve, --no-fetch, --listen, "0.0.0.0:8090", --url, "http://weaviate:8080",
      --collection, Question, --question-property, title, --answer, bestAnswer.body]
    ports:
      - 127.0.0.1:8090:8090
    volumes:
      - scorer-store:/var/lib/match2
volumes:
  weaviate-data:
  scorer-store:
