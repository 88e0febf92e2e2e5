# Needs three secrets in the environment or in .env; see docs/deployment.md.
name: lexigraph

x-lexigraph: &lexigraph
  build: .
  init: true
  restart: unless-stopped
  # Any setting in it, and HF_TOKEN, reaches every container.
  env_file: [{ path: .env, required: false }]
  volumes: ["cache:/home/lexigraph/cache"]
  environment: &connections
    # Only the API needs it.
    LEXIGRAPH_ADMIN_KEY: ""
    LEXIGRAPH_DATABASE_URL: postgresql://lexigraph:${POSTGRES_PASSWORD:?}@postgres:5432/lexigraph
    LEXIGRAPH_BROKER_URL: redis://:${REDIS_PASSWORD:?}@redis:6379/0
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *lexigraph
  healthcheck:
    # A worker touches this file at every sweep.
    test: [CMD-SHELL, 'find "$$LEXIGRAPH_HOME/worker.alive" -mmin -2 | grep -q .']
    interval: 30s
    start_period: 60s

services:
  api:
    <<: *lexigraph
    command: [lexigraph, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *connections
      LEXIGRAPH_ADMIN_KEY: ${LEXIGRAPH_ADMIN_KEY:?}
    ports: ["${LEXIGRAPH_BIND:-127.0.0.1}:${LEXIGRAPH_PORT:-8000}:8000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/health/ready")
      interval: 10s
      start_period: 180s

  worker:
    <<: *worker
    command: [lexigraph, worker, --device, cpu]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: { context: ., args: { TORCH_INDEX: "" } }
    command: [lexigraph, worker, --device, "cuda:0"]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  migrate:
    <<: *lexigraph
    command: [lexigraph, migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: lexigraph
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP: while it first sets itself up, the server listens on a socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, lexigraph]
      interval: 5s
      retries: 12

  redis:
    image: redis:7.2
    restart: unless-stopped
    # It holds nothing that the database does not.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

volumes:
  cache:
  database:
