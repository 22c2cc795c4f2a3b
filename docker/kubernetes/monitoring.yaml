# For the Prometheus Operator, in the namespace of scorer.yaml. Without the operator, the second spec is a rule file.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: match2
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: match2-replicas}
  endpoints:
    - port: http
      authorization:
        credentials: {name: match2, key: MATCH2_API_KEY}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: match2
spec:
  groups:
    - name: match2
      rules:
        - alert: Match2ReplicaDown
          expr: up{job="match2-replicas"} == 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: Replica {{ $labels.instance }} does not answer.
        - alert: Match2QueriesFail
          expr: >-
            sum by (collection) (rate(match2_queries_total{outcome=~"failed|fallback"}[5m]))
            / sum by (collection) (rate(match2_queries_total{outcome=~"scored|failed|fallback"}[5m])) > 0.05
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: Over 5% of the reranks of {{ $labels.collection }} fail or fall back. Run match2 doctor.
        - alert: Match2Overloaded
          expr: rate(match2_queue_refused_total[5m]) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The queue of {{ $labels.instance }} is full. Add cores or replicas.
        - alert: Match2SweepStalled
          # A process rests 24 times as long as a sweep took, so this allows for two rounds.
          expr: >-
            time() - match2_sweep_timestamp_seconds
            > ignoring (collection, replica) group_left () (300 + 50 * match2_sweep_seconds)
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: Deleted texts of {{ $labels.collection }} are not being erased. Run match2 doctor.
        - alert: Match2StoreNearlyFull
          expr: match2_store_bytes > 0.9 * match2_store_limit_bytes
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The store of {{ $labels.instance }} is nearly full. Raise MATCH2_STORE_SIZE, or add a replica.
