# For Weaviate's Helm chart: Weaviate's own image, with reranker-transformers pointed at scorer.yaml.
# The chart builds ENABLE_MODULES from the modules it deploys, and that would override one set under env.
command:
  - sh
  - -c
  - ENABLE_MODULES="reranker-transformers${ENABLE_MODULES:+,$ENABLE_MODULES}" exec /bin/weaviate "$@"
  - weaviate
env:
  DISABLE_TELEMETRY: true
envSecrets:
  MATCH2_API_KEY: match2
modules:
  # Leave enabled off here, or the chart deploys a cross-encoder of its own and uses that.
  reranker-transformers:
    # Kubernetes fills in the key, which the module sends as a password.
    inferenceUrl: http://weaviate:$(MATCH2_API_KEY)@match2:8090
# The chart would ask for public load balancers.
service:
  type: ClusterIP
grpcService:
  type: ClusterIP
