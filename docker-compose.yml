# Every service in a container of its own, on one machine. docs/deployment.md says how to start it.
name: ibid

# A variable with no value here takes the one in `.env` or in the shell, if there is one.
x-settings: &settings
  {
    IBID_LOG_LEVEL, IBID_LOG_FORMAT, SENTRY_DSN,
    IBID_CONTACT, IBID_FETCH_ALLOW, IBID_FETCH_PROXY, IBID_FETCH_SECONDS, IBID_FETCH_MEGABYTES,
    IBID_FILE_MAX_MEGABYTES, IBID_FILE_MAX_PAGES, IBID_FILE_MAX_SECONDS,
    IBID_FILE_MEMORY_MEGABYTES, IBID_FILE_WORKERS, IBID_OCR_LANGUAGES,
    IBID_CONCURRENT_RUNS, IBID_QUEUE_LIMIT, IBID_RUNS_PER_HOUR, IBID_REVIEW_SECONDS,
    IBID_RETENTION_DAYS, IBID_EPHEMERAL_SECONDS, IBID_SEMANTIC_CACHE, IBID_REQUESTS_PER_ADDRESS,
    IBID_OPEN_REGISTRATION, IBID_SESSION_DAYS, IBID_GOOGLE_CLIENT_ID, IBID_GOOGLE_DOMAINS,
    IBID_GOOGLE_KEYS_URL, IBID_TERMS, IBID_PRIVACY,
    IBID_CORS_ORIGINS, IBID_TRUSTED_PROXIES, IBID_REQUEST_MEGABYTES,
  }

x-models: &models
  {
    IBID_MODEL, IBID_FAST_MODEL, IBID_PROVIDER_PROXY, IBID_SHARE_FILES_WITH_FREE_MODELS,
    NVIDIA_API_KEY, NVIDIA_BASE_URL, OPENROUTER_API_KEY, OPENROUTER_BASE_URL,
    OPENAI_API_KEY, OPENAI_BASE_URL, GROQ_API_KEY, GROQ_BASE_URL, GEMINI_API_KEY, GEMINI_BASE_URL,
    ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, XAI_API_KEY, XAI_BASE_URL,
    OLLAMA_BASE_URL, LLAMACPP_BASE_URL, VLLM_BASE_URL,
  }

x-search: &search
  {
    IBID_SEARCH, SEARXNG_URL, TAVILY_API_KEY, TAVILY_BASE_URL, SERPER_API_KEY, SERPER_BASE_URL,
    BRAVE_API_KEY, BRAVE_BASE_URL, OPENALEX_API_KEY, OPENALEX_BASE_URL,
    WIKIPEDIA_BASE_URL, ARXIV_BASE_URL,
  }

x-database: &database
  IBID_DATABASE_URL: postgresql://ibid:${POSTGRES_PASSWORD:?see docs/deployment.md}@postgres:5432/ibid

x-environment: &environment
  <<: *settings
  IBID_HOME: /tmp/ibid
  IBID_SERVICE_TOKEN: ${IBID_SERVICE_TOKEN:?see docs/deployment.md}
  IBID_REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/deployment.md}@redis:6379
  # Jaeger takes traces, and no metrics.
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: http://jaeger:4318/v1/traces
  IBID_PEERS__ORCHESTRATOR: orchestrator:50051
  IBID_PEERS__QUERY_INTELLIGENCE: query-intelligence:50051
  IBID_PEERS__SECTION_RESEARCH: section-research:50051
  IBID_PEERS__SYNTHESIS: synthesis:50051
  IBID_PEERS__FACT_CHECK: fact-check:50051
  IBID_PEERS__RETRIEVAL: retrieval:50051
  IBID_PEERS__LIBRARY: library:50051
  IBID_PEERS__FILE_PARSE: file-parse:50051
  IBID_PEERS__MODEL_GATEWAY: model-gateway:50051
  IBID_PEERS__ACCOUNTS: accounts:50051

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-checks: &checks
  interval: 30s
  timeout: 10s
  start_period: 3m
  start_interval: 3s

x-healthy: &healthy
  condition: service_healthy

x-service: &service
  <<: *confined
  # `migrate` builds it. An image of that name in a registry would be somebody else's.
  image: ibid:local
  pull_policy: never
  environment: *environment
  extra_hosts: ["host.docker.internal:host-gateway"]
  stop_grace_period: 35s
  healthcheck:
    <<: *checks
    test: [CMD, python, /opt/ibid/probe.py, "127.0.0.1:50051"]
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: *healthy
    jaeger: *healthy

services:
  gateway:
    <<: *service
    command: serve --only=gateway --host=0.0.0.0 --port=8000
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
    depends_on: &every-service
      orchestrator: *healthy
      query-intelligence: *healthy
      section-research: *healthy
      synthesis: *healthy
      fact-check: *healthy
      retrieval: *healthy
      library: *healthy
      file-parse: *healthy
      model-gateway: *healthy
      accounts: *healthy

  grpc:
    <<: *confined
    image: nginxinc/nginx-unprivileged:1.28-alpine
    volumes: ["./deploy/grpc-router.conf:/etc/nginx/conf.d/default.conf:ro"]
    ports: ["127.0.0.1:50051:50051"]
    healthcheck:
      <<: *checks
      test: [CMD, nc, -z, 127.0.0.1, "50051"]
    depends_on: *every-service

  orchestrator:
    <<: *service
    command: serve --only=orchestrator --host=0.0.0.0 --grpc-port=50051
    environment:
      <<: [*environment, *database]

  query-intelligence:
    <<: *service
    command: serve --only=query_intelligence --host=0.0.0.0 --grpc-port=50051

  section-research:
    <<: *service
    command: serve --only=section_research --host=0.0.0.0 --grpc-port=50051

  synthesis:
    <<: *service
    command: serve --only=synthesis --host=0.0.0.0 --grpc-port=50051

  fact-check:
    <<: *service
    command: serve --only=fact_check --host=0.0.0.0 --grpc-port=50051

  retrieval:
    <<: *service
    command: serve --only=retrieval --host=0.0.0.0 --grpc-port=50051
    environment:
      <<: [*environment, *search]

  library:
    <<: *service
    command: serve --only=library --host=0.0.0.0 --grpc-port=50051
    environment:
      <<: [*environment, *database]

  file-parse:
    <<: *service
    command: serve --only=file_parse --host=0.0.0.0 --grpc-port=50051

  model-gateway:
    <<: *service
    command: serve --only=model_gateway --host=0.0.0.0 --grpc-port=50051
    environment:
      <<: [*environment, *database, *models]

  accounts:
    <<: *service
    command: serve --only=accounts --host=0.0.0.0 --grpc-port=50051
    environment:
      <<: [*environment, *database]
      IBID_OWNER_KEY: ${IBID_OWNER_KEY:?see docs/deployment.md}

  migrate:
    <<: *confined
    image: ibid:local
    pull_policy: build
    build: { context: ., dockerfile: deploy/Dockerfile }
    command: migrate
    restart: "no"
    environment:
      <<: *database
      IBID_HOME: /tmp/ibid
    depends_on:
      postgres: *healthy

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    command: postgres -c max_connections=200
    shm_size: 256m
    environment:
      POSTGRES_USER: ibid
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/deployment.md}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      <<: *checks
      # Over TCP, since the server that sets up a new database answers on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ibid]

  # Nothing in it needs to survive, so it has no volume.
  redis:
    <<: *confined
    image: redis:7.2-alpine
    user: redis
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docs/deployment.md}
    command:
      - sh
      - -c
      - >-
        exec redis-server --requirepass "$$REDISCLI_AUTH" --save ""
        --maxmemory 512mb --maxmemory-policy allkeys-lru
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, redis-cli ping | grep PONG]

  jaeger:
    <<: *confined
    image: jaegertracing/jaeger:2.10.0
    # It keeps traces in memory. Past this it starts again, empty.
    mem_limit: 1g
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:13133/status"]

volumes:
  postgres:
