# For Weaviate's Helm chart: Weaviate's own image, with reranker-transformers pointed at scorer.yaml.
env:
  DISABLE_TELEMETRY: true
envSecrets:
  MATCH2_API_KEY: match2
modules:
  reranker-transformers:
    # Kubernetes fills in the key, which the module sends as a password.
    inferenceUrl: http://weaviate:$(MATCH2_API_KEY)@match2:8090
