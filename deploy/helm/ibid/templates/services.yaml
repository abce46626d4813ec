{{- range $name, $part := .Files.Get "topology.yaml" | fromYaml }}
{{- $it := list $ $name }}
{{- $values := mergeOverwrite (deepCopy $.Values.defaults) (get $.Values.services $name) }}
{{- $scales := gt (int $values.replicas.max) (int $values.replicas.min) }}
{{- $http := eq $name "gateway" }}
{{- $port := include "ibid.port" $name }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "ibid.metadata" $it | nindent 2 }}
spec:
  {{- if not $scales }}
  replicas: {{ $values.replicas.min }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  selector:
    matchLabels:
      {{- include "ibid.selector" $it | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "ibid.selector" $it | nindent 8 }}
      annotations:
        {{- merge (dict "checksum/config" (sha256sum $.Values.config)) $values.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "ibid.pod" (list $ $values) | nindent 6 }}
      # The pause below, an orchestrator's 20 seconds of draining, and time to spare.
      terminationGracePeriodSeconds: 40
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "ibid.selector" $it | nindent 14 }}
      containers:
        - {{- include "ibid.container" $ | nindent 10 }}
          args: [serve, --only={{ $name }}, --host=0.0.0.0, --{{ $http | ternary "port" "grpc-port" }}={{ $port }}]
          ports:
            - { name: {{ $http | ternary "http" "grpc" }}, containerPort: {{ $port }} }
          env:
            {{- $keys := concat (list "IBID_SERVICE_TOKEN" "IBID_REDIS_URL") ($part.secrets | default list) }}
            {{- include "ibid.env" (list $ $keys) | nindent 12 }}
            {{- range $part.calls }}
            - name: IBID_PEERS__{{ upper . }}
              value: {{ include "ibid.name" (list $ .) }}:{{ include "ibid.port" . }}
            {{- end }}
            {{- if $.Values.ingress.trustedProxies }}
            - name: IBID_TRUSTED_PROXIES
              value: {{ join "," $.Values.ingress.trustedProxies | quote }}
            {{- end }}
            {{- range $variable, $value := $values.env }}
            {{- if regexMatch "_API_KEY$|^IBID_(DATABASE_URL|REDIS_URL|SERVICE_TOKEN|OWNER_KEY)$" $variable }}
            {{- fail (printf "%s is a secret, and anyone who can read a pod can read its env. Put it in one of the Secrets that `secrets` names." $variable) }}
            {{- end }}
            - name: {{ $variable }}
              value: {{ include "ibid.text" $value | quote }}
            {{- end }}
          {{- with list $.Values.secrets.telemetry (get $.Values.secrets ($part.keys | default "")) | compact }}
          envFrom:
            {{- range . }}
            - secretRef: { name: {{ quote . }} }
            {{- end }}
          {{- end }}
          {{- $alive := $http | ternary "httpGet: { path: /healthz, port: %s }" "grpc: { service: liveness, port: %s }" }}
          {{- /* A gateway stays in service while one behind it is down, and says which. */}}
          {{- $ready := $http | ternary "httpGet: { path: '/readyz?local', port: %s }" "grpc: { port: %s }" }}
          startupProbe:
            {{ printf $alive $port }}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          livenessProbe:
            {{ printf $alive $port }}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            {{ printf $ready $port }}
            periodSeconds: 5
            timeoutSeconds: 4
          lifecycle:
            # Calls keep arriving until DNS and the ingress controller have dropped the pod.
            preStop:
              sleep: { seconds: 5 }
          resources:
            {{- toYaml $values.resources | nindent 12 }}
          volumeMounts:
            - { name: scratch, mountPath: /tmp }
            - { name: config, mountPath: /etc/ibid, readOnly: true }
      volumes:
        - name: scratch
          emptyDir: { sizeLimit: {{ $values.scratch }} }
        - name: config
          configMap: { name: {{ include "ibid.name" (list $ "config") }} }
---
apiVersion: v1
kind: Service
metadata:
  {{- include "ibid.metadata" $it | nindent 2 }}
  {{- if $part.public }}
  annotations: {{ toJson $.Values.ingress.grpc.serviceAnnotations }}
  {{- end }}
spec:
  selector:
    {{- include "ibid.selector" $it | nindent 4 }}
  {{- if $http }}
  ports:
    - { name: http, port: {{ $port }}, appProtocol: http }
  {{- else }}
  # A cluster address would balance connections, and a gRPC client keeps just one. Without it, DNS
  # lists every ready pod, and the client balances calls.
  clusterIP: None
  ports:
    - { name: grpc, port: {{ $port }}, appProtocol: kubernetes.io/h2c }
  {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "ibid.metadata" $it | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "ibid.selector" $it | nindent 6 }}
{{- if $scales }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "ibid.metadata" $it | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "ibid.name" $it }} }
  minReplicas: {{ $values.replicas.min }}
  maxReplicas: {{ $values.replicas.max }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ $values.replicas.cpuPercent }} }
  behavior:
    # A pod that is loading its models is busy, but is no reason for another.
    scaleUp: { stabilizationWindowSeconds: 60 }
{{- end }}
{{- end }}
