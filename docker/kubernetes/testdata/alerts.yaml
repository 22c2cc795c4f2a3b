# For promtool test rules. Each alert has one series that must fire it, named bad, and one that must not.
rule_files: [rules.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="match2-replicas", instance="bad"}', values: 0x60}
      - {series: 'up{job="match2-replicas", instance="good"}', values: 1x57 0 0 0}
      - {series: 'match2_queries_total{collection="bad", outcome="scored"}', values: 0+90x60}
      - {series: 'match2_queries_total{collection="bad", outcome="fallback"}', values: 0+10x60}
      - {series: 'match2_queries_total{collection="good", outcome="scored"}', values: 0+99x60}
      - {series: 'match2_queries_total{collection="good", outcome="failed"}', values: 0+1x60}
      - {series: 'match2_queries_total{collection="good", outcome="shadow_failed"}', values: 0+99x60}
      - {series: 'match2_queue_refused_total{instance="bad"}', values: 0+1x60}
      - {series: 'match2_queue_refused_total{instance="good"}', values: 7x60}
      - {series: 'match2_sweep_seconds{instance="node"}', values: 1x60}
      - {series: 'match2_sweep_timestamp_seconds{instance="node", collection="bad", replica="a"}', values: 60x60}
      - {series: 'match2_sweep_timestamp_seconds{instance="node", collection="good", replica="a"}', values: 0+60x60}
      - {series: 'match2_sweep_seconds{instance="large"}', values: 120x60}
      - {series: 'match2_sweep_timestamp_seconds{instance="large", collection="good"}', values: 60x60}
      - {series: 'match2_store_bytes{instance="bad"}', values: 95x60}
      - {series: 'match2_store_limit_bytes{instance="bad"}', values: 100x60}
      - {series: 'match2_store_bytes{instance="good"}', values: 0x60}
      - {series: 'match2_store_limit_bytes{instance="good"}', values: 0x60}
    promql_expr_test:
      - expr: count by (alertname, instance, collection) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="Match2ReplicaDown", instance="bad"}', value: 1}
          - {labels: '{alertname="Match2QueriesFail", collection="bad"}', value: 1}
          - {labels: '{alertname="Match2Overloaded", instance="bad"}', value: 1}
          - {labels: '{alertname="Match2SweepStalled", instance="node", collection="bad"}', value: 1}
          - {labels: '{alertname="Match2StoreNearlyFull", instance="bad"}', value: 1}
