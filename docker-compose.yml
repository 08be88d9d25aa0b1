# Needs POSTGRES_PASSWORD and REDIS_PASSWORD, in the environment or in .env. See docs/operations.md.
x-evgrade: &evgrade
  build: {context: ., target: light}
  init: true
  volumes: ["home:/var/lib/evgrade", "${MIRROR_FOLDER:-mirror}:/mirror:ro"]
  environment:
    EVGRADE_HOME: /var/lib/evgrade
    EVGRADE_DATABASE_URL: postgresql://evgrade@postgres:5432/evgrade
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    EVGRADE_BROKER_URL: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD}@redis:6379/0
    EVGRADE_CHUNK_SIZE: ${EVGRADE_CHUNK_SIZE:-}
    EVGRADE_DIGEST_FROM: ${EVGRADE_DIGEST_FROM:-}
    EVGRADE_DIGEST_TO: ${EVGRADE_DIGEST_TO:-}
    EVGRADE_ENTREZ_PATIENCE_SECONDS: ${EVGRADE_ENTREZ_PATIENCE_SECONDS:-}
    EVGRADE_ENTREZ_URL: ${EVGRADE_ENTREZ_URL:-}
    EVGRADE_LEASE_SECONDS: ${EVGRADE_LEASE_SECONDS:-}
    EVGRADE_NIGHTLY_TIME: ${EVGRADE_NIGHTLY_TIME:-}
    EVGRADE_PMCID_CONVERTER_URL: ${EVGRADE_PMCID_CONVERTER_URL:-}
    EVGRADE_READER_ANSWER_TOKENS: ${EVGRADE_READER_ANSWER_TOKENS:-}
    EVGRADE_READER_CONCURRENCY: ${EVGRADE_READER_CONCURRENCY:-}
    EVGRADE_READER_DAILY_TOKENS: ${EVGRADE_READER_DAILY_TOKENS:-}
    EVGRADE_READER_KEY: ${EVGRADE_READER_KEY:-}
    EVGRADE_READER_MODEL: ${EVGRADE_READER_MODEL:-}
    EVGRADE_READER_PASSWORD: ${EVGRADE_READER_PASSWORD:-}
    EVGRADE_READER_PATIENCE_SECONDS: ${EVGRADE_READER_PATIENCE_SECONDS:-}
    EVGRADE_READER_TIMEOUT_SECONDS: ${EVGRADE_READER_TIMEOUT_SECONDS:-}
    EVGRADE_READER_URL: ${EVGRADE_READER_URL:-}
    EVGRADE_REFRESH_DAYS: ${EVGRADE_REFRESH_DAYS:-}
    EVGRADE_REFRESH_REQUESTS: ${EVGRADE_REFRESH_REQUESTS:-}
    EVGRADE_REQUESTS_PER_MINUTE: ${EVGRADE_REQUESTS_PER_MINUTE:-}
    EVGRADE_SMTP_URL: ${EVGRADE_SMTP_URL:-}
    EVGRADE_TIME_ZONE: ${EVGRADE_TIME_ZONE:-}
    EVGRADE_TRUSTED_PROXIES: ${EVGRADE_TRUSTED_PROXIES:-}
    EVGRADE_UPLOAD_MEGABYTES: ${EVGRADE_UPLOAD_MEGABYTES:-}
    EVGRADE_WATCH_REQUESTS: ${EVGRADE_WATCH_REQUESTS:-}
    EVGRADE_WEB_URL: ${EVGRADE_WEB_URL:-}
    NCBI_API_KEY: ${NCBI_API_KEY:-}
    NCBI_EMAIL: ${NCBI_EMAIL:-}

x-long-running: &long-running
  <<: *evgrade
  restart: unless-stopped
  stop_grace_period: 1m
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  healthcheck:
    test:
      - CMD-SHELL
      - >-
        evgrade sql 'SELECT 1' > /dev/null &&
        celery -A evgrade.workers inspect ping --timeout 5 | grep -q "@$$(uname -n): OK"
    interval: 1m
    timeout: 30s
    start_period: 1m

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: evgrade
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./scripts/compose-owner.sql:/docker-entrypoint-initdb.d/owner.sql:ro
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=evgrade]
      interval: 5s
      retries: 24

  redis:
    image: redis:7
    restart: unless-stopped
    user: redis
    # The password comes through standard input, since anyone can read a command line.
    command:
      - sh
      - -c
      - |
        exec redis-server - "$$@" <<END
        requirepass "$$REDISCLI_AUTH"
        maxmemory-policy noeviction
        END
      - redis
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set REDIS_PASSWORD}
    ports: ["127.0.0.1:${REDIS_PORT:-6379}:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  migrate:
    <<: *evgrade
    command: [evgrade, db, upgrade]
    depends_on:
      postgres: {condition: service_healthy}

  backup:
    <<: *evgrade
    profiles: [backup]
    command: [evgrade, db, backup, "-"]
    logging: {driver: none}  # or Docker would keep a copy of each backup
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *long-running
    command: [evgrade, web, --host, 0.0.0.0]
    ports: ["127.0.0.1:${WEB_PORT:-8642}:8642"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get("http://127.0.0.1:8642/healthz", trust_env=False).raise_for_status()
      interval: 30s
      start_period: 1m

  worker:
    <<: *long-running
    command: [evgrade, worker]

  torch-worker:
    <<: *long-running
    profiles: [torch]
    build: {context: ., target: torch}
    command: [evgrade, worker, --queue, torch, --concurrency, "1"]

  scheduler:
    <<: *long-running
    command: [evgrade, scheduler]
    healthcheck:
      test: [CMD-SHELL, 'find "$$EVGRADE_HOME/scheduler.tick" -mmin -5 | grep -q .']
      interval: 1m
      start_period: 2m

volumes:
  home:
  mirror:
  postgres:
  redis:
