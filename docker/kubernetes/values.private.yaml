# For a new installation of Weaviate's Helm chart, which would otherwise ask for public load balancers.
service:
  type: ClusterIP
grpcService:
  type: ClusterIP
env:
  DISABLE_TELEMETRY: true
