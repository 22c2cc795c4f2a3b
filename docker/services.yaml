# What the compose.*.yaml files share. It is not started by itself.
services:
  weaviate:
    restart: unless-stopped
    stop_grace_period: 2m
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:50051:50051
    volumes:
      - weaviate-data:/var/lib/weaviate
    environment:
      DISABLE_TELEMETRY: "true"
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "true"
      # Else five hosted rerankers are enabled, and only collections that name a reranker have one.
      API_BASED_MODULES_DISABLED: "true"
      DEFAULT_VECTORIZER_MODULE: none
      PERSISTENCE_DATA_PATH: /var/lib/weaviate
      CLUSTER_HOSTNAME: node1

  scorer:
    image: match2:local
    pull_policy: never
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    cap_drop: [ALL]
    environment:
      DISABLE_TELEMETRY: "true"
      MATCH2_API_KEY: ${MATCH2_API_KEY:-}
