# Replicas of match2 serve. A StatefulSet gives each a volume for its store, and a name for MATCH2_URL,
# so that Weaviate can spread the load itself and retry on another.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: match2
spec:
  replicas: 2
  serviceName: match2-replicas
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: match2}
  template:
    metadata:
      labels: {app.kubernetes.io/name: match2}
    spec:
      # The pause below, and the 25 seconds in which the service finishes its requests.
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      # Else the services below would add variables that start with MATCH2_.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: match2}
      containers:
        - name: match2
          image: match2:local
          # For stock Weaviate, add: --url, "http://weaviate", and --collection with the flags that say where its texts are.
          args: [serve, --no-fetch, --listen, "0.0.0.0:8090"]
          ports:
            - {name: http, containerPort: 8090}
          env:
            - {name: DISABLE_TELEMETRY, value: "true"}
            - {name: MATCH2_THREADS, value: "2"}
            - {name: MATCH2_STORE_SIZE, value: 10GiB}
            - name: MATCH2_API_KEY
              valueFrom:
                secretKeyRef: {name: match2, key: MATCH2_API_KEY}
            # For stock Weaviate, a key that may read the collection.
            - name: MATCH2_WEAVIATE_API_KEY
              valueFrom:
                secretKeyRef: {name: match2, key: MATCH2_WEAVIATE_API_KEY, optional: true}
          volumeMounts:
            - {name: store, mountPath: /var/lib/match2}
          # The cache takes a quarter of the memory limit.
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 2Gi}
          # Requests go on arriving until every node has learnt that the pod is leaving.
          lifecycle:
            preStop:
              exec: {command: [sleep, "10"]}
          startupProbe:
            httpGet: {path: /.well-known/live, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /.well-known/ready, port: http}
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /.well-known/live, port: http}
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
  # The store holds in effect your texts, and a replica that is gone erases nothing.
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}
  volumeClaimTemplates:
    - metadata:
        name: store
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          # The store leaves 15% of its disk free.
          requests: {storage: 13Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: match2-replicas
  labels: {app.kubernetes.io/name: match2-replicas}
spec:
  clusterIP: None
  # Weaviate checks the replicas itself. A name that vanished during a restart would stay missing in DNS caches.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: match2}
  ports:
    - {name: http, port: 8090, targetPort: http}
---
# One address for all replicas, for stock Weaviate.
apiVersion: v1
kind: Service
metadata:
  name: match2
spec:
  selector: {app.kubernetes.io/name: match2}
  ports:
    - {name: http, port: 8090, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: match2
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: match2}
