# For Weaviate's Helm chart: our Weaviate, scoring in its own process. Add --set image.registry=YOURS.
image:
  repo: match2-weaviate
  tag: local
# The chart builds ENABLE_MODULES from the modules it deploys, and that would override one set under env.
command:
  - sh
  - -c
  - ENABLE_MODULES="reranker-match2${ENABLE_MODULES:+,$ENABLE_MODULES}" exec /bin/weaviate "$@"
  - weaviate
# The image does not run as root. This also hands it a volume that the official image wrote.
securityContext:
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
env:
  DISABLE_TELEMETRY: true
# The chart would ask for public load balancers.
service:
  type: ClusterIP
grpcService:
  type: ClusterIP
