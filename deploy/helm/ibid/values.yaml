# docs/deployment.md explains these.

image:
  # Required: where you pushed the image that deploy/Dockerfile builds.
  repository: ""
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The names of Secrets that you made. The chart makes none, so none is in Helm's history.
secrets:
  # IBID_DATABASE_URL, IBID_REDIS_URL, IBID_SERVICE_TOKEN and IBID_OWNER_KEY.
  core: ibid
  # Variables for the model gateway alone, such as OPENAI_API_KEY.
  models: ""
  # Variables for retrieval alone, such as TAVILY_API_KEY.
  search: ""
  # Variables for every part, such as OTEL_EXPORTER_OTLP_HEADERS.
  telemetry: ""

# The text of an ibid.toml for every part. Keep keys out of it.
config: ""

# What holds for each entry of `services`, unless that says otherwise.
defaults:
  # Where `max` is above `min`, an autoscaler holds CPU use at `cpuPercent` of the request.
  replicas: { min: 2, max: 6, cpuPercent: 80 }
  env:
    IBID_LOG_FORMAT: json
  # The size of /tmp, the only place that a pod can write to.
  scratch: 256Mi
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# From `python -m tests.deploy.footprint`; docs/deployment.md gives the rule.
services:
  gateway:
    resources: { requests: { cpu: 100m, memory: 128Mi }, limits: { memory: 1Gi } }
    # Uploads wait here, each up to IBID_REQUEST_MEGABYTES.
    scratch: 4Gi
  orchestrator:
    resources: { requests: { cpu: 500m, memory: 192Mi }, limits: { memory: 1Gi } }
  query_intelligence:
    resources: { requests: { cpu: 100m, memory: 128Mi }, limits: { memory: 512Mi } }
  section_research:
    resources: { requests: { cpu: 100m, memory: 192Mi }, limits: { memory: 1Gi } }
  synthesis:
    resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 1Gi } }
  fact_check:
    resources: { requests: { cpu: 100m, memory: 448Mi }, limits: { memory: 1536Mi } }
  retrieval:
    resources: { requests: { cpu: 200m, memory: 384Mi }, limits: { memory: 2Gi } }
  library:
    # One upload can hold two copies each of four files, up to IBID_FILE_MAX_MEGABYTES.
    resources: { requests: { cpu: 250m, memory: 384Mi }, limits: { memory: 3Gi } }
  file_parse:
    # The limit covers every worker at IBID_FILE_MEMORY_MEGABYTES, so that a file which needs more
    # is refused, and the pod lives.
    resources: { requests: { cpu: 250m, memory: 448Mi }, limits: { memory: 7Gi } }
    env:
      IBID_FILE_WORKERS: 2
    scratch: 4Gi
  model_gateway:
    resources: { requests: { cpu: 125m, memory: 192Mi }, limits: { memory: 512Mi } }
  accounts:
    resources: { requests: { cpu: 100m, memory: 128Mi }, limits: { memory: 1Gi } }

migration:
  resources: { requests: { cpu: 100m, memory: 192Mi }, limits: { memory: 512Mi } }

ingress:
  className: ""
  # The address ranges of the controller's pods. Required with `http.host`.
  trustedProxies: []
  # Each of these two is made when it has a host. The annotations are ingress-nginx's.
  http:
    host: ""
    tlsSecret: ""
    annotations:
      # Events must not wait in a buffer, and a call that is not streamed lasts as long as its run.
      nginx.ingress.kubernetes.io/proxy-buffering: "off"
      nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
      # Ibid checks the credential and the size of an upload as it arrives.
      nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
      nginx.ingress.kubernetes.io/proxy-body-size: "0"
  grpc:
    host: ""
    # Required with `host`.
    tlsSecret: ""
    # For controllers that learn from the Service that its pods speak HTTP/2 without TLS.
    serviceAnnotations: {}
    annotations:
      nginx.ingress.kubernetes.io/backend-protocol: GRPC
      nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
      nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
      nginx.ingress.kubernetes.io/proxy-body-size: "0"

networkPolicy:
  enabled: true
  # Who may reach the gateway and the public gRPC services, as a NetworkPolicy's `from`.
  # Required with an ingress.
  clients: []
  # Egress rules, each as in a NetworkPolicy. Give them a `to` once you know the addresses.
  egress:
    # For every part.
    dns:
      - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    redis:
      - ports: [{ port: 6379 }]
    telemetry:
      - ports: [{ port: 4317 }, { port: 4318 }]
    # For the parts that have tables.
    database:
      - ports: [{ port: 5432 }]
    # For the parts that call providers, search engines, web pages, webhooks and Google.
    outside:
      - {}
