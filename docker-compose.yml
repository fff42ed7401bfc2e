# Takes oxfleet.yaml and .env from this folder; see docs/deploy.md.
name: oxfleet

x-oxfleet: &oxfleet
  build: .
  restart: unless-stopped
  # A host has 30 s to checkpoint its children.
  stop_grace_period: 45s
  healthcheck: &health
    test: [CMD, curl, -fsS, "http://127.0.0.1:4142/readyz"]
    interval: 10s
    timeout: 5s
    start_period: 60s

x-control-plane: &control-plane
  <<: *oxfleet
  env_file: .env
  environment:
    DATABASE_URL: postgres://oxfleet:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/oxfleet
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
    OXFLEET_TOKEN: ${OXFLEET_TOKEN:?set it in .env}
    OXFLEET_URL: http://api:4141
  volumes:
    - { type: bind, source: ./oxfleet.yaml, target: /data/oxfleet.yaml, read_only: true }
  networks: [control]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: oxfleet
      POSTGRES_DB: oxfleet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    command: [postgres, -c, max_connections=300]
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [control]
    healthcheck:
      <<: *health
      # Over TCP, because the server that first fills the volume listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, oxfleet]

  redis:
    image: redis:7.2
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    # It keeps nothing on disk: jobs are rebuilt from Postgres.
    command: [redis-server, --requirepass, "${REDIS_PASSWORD}", --maxmemory-policy, noeviction, --save, ""]
    networks: [control]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  api:
    <<: *control-plane
    command: [api, --listen, 0.0.0.0, --port, "4141"]
    ports: ["127.0.0.1:4141:4141"]
    networks: [control, hosts]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:4141/readyz"]

  admission:
    <<: *control-plane
    command: [worker, admission, --health-port, "4142"]

  provisioning:
    <<: *control-plane
    command: [worker, provisioning, --health-port, "4142"]

  monitoring:
    <<: *control-plane
    command: [worker, monitoring, --health-port, "4142"]

  forge:
    <<: *control-plane
    command: [worker, forge, --health-port, "4142"]

  # A harness whose network is open has its host's, so that reaches the API and no database. It has no secret but its own token.
  host:
    <<: *oxfleet
    profiles: [hosts]
    command: [host, --join, "http://api:4141", --health-port, "4142"]
    environment:
      OXFLEET_TOKEN: ${OXFLEET_HOST_TOKEN:-}
    networks: [hosts]
    # bubblewrap needs user namespaces and a /proc of its own, which Docker's default profiles forbid.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    depends_on:
      api: { condition: service_healthy }

networks:
  control:
  hosts:

volumes:
  postgres:
