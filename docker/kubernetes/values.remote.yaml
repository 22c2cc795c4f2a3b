# For Weaviate's Helm chart, after values.in-process.yaml: scoring moves to the replicas of scorer.yaml.
image:
  repo: match2-weaviate-remote
env:
  DISABLE_TELEMETRY: true
  MATCH2_URL: http://match2-0.match2-replicas:8090,http://match2-1.match2-replicas:8090
envSecrets:
  MATCH2_API_KEY: match2
