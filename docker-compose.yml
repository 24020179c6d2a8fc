# Set POSTGRES_PASSWORD, MCP_TRUST_CONTACT and MCP_TRUST_PUBLIC_URL in .env. See docs/operating.md.
name: mcp-trust

x-index: &index
  build:
    context: .
    dockerfile: infra/Dockerfile
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  stop_grace_period: 20s
  env_file:
    - path: .env
      required: false
  environment:
    # The password goes apart from the URL, so that it may hold any character.
    DATABASE_URL: postgres://mcp_trust@postgres/mcp_trust
    PGPASSWORD: ${POSTGRES_PASSWORD:-mcp_trust}
    REDIS_URL: redis://redis
    MCP_TRUST_METRICS_PORT: "9464"
    MCP_TRUST_METRICS_BIND: 0.0.0.0
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9464/readyz"]
    interval: 15s
    timeout: 10s
    start_period: 30s

services:
  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: mcp_trust
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-mcp_trust}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -U, mcp_trust]
      interval: 5s
      retries: 12

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

  scheduler:
    <<: *index
    command: [scheduler]

  worker:
    <<: *index
    command: [worker]
    deploy:
      replicas: 2

  web:
    <<: *index
    command: [serve, --bind, 0.0.0.0, --port, "3000"]
    # For the compressed index.json of a large index.
    tmpfs: [/tmp]
    ports:
      - "${WEB_PORT:-3000}:3000"

volumes:
  postgres:
  redis:
