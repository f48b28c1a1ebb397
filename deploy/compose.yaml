# Three workers and two servers on one PostgreSQL. See docs/cluster.md.
#   POSTGRES_PASSWORD=… docker compose -f deploy/compose.yaml up --build
name: ardex

x-node: &node
  build: ..
  restart: unless-stopped
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    ARDEX_CLUSTER: postgres://ardex@postgres/ardex
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: ardex
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    volumes:
      - record:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "ardex"]
      interval: 2s
      retries: 30

  worker:
    <<: *node
    command: ["worker", "--seeds", "starter"]
    deploy:
      replicas: 3
    # The image's check asks for /healthz, and a worker listens on no port.
    healthcheck:
      disable: true

  # Each server has an index of its own, so they share no volume.
  server-a:
    <<: *node
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["index-a:/data"]

  server-b:
    <<: *node
    ports: ["127.0.0.1:8081:8080"]
    volumes: ["index-b:/data"]

volumes:
  record:
  index-a:
  index-b:
