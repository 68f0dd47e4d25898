# Replicas behind nginx, on one machine. See docs/deploy.md.
name: translator

services:
  nginx:
    image: nginx:1.28-alpine  # From 1.27.3, it finds the replicas as they come and go.
    ports: ["${PORT:-8080}:8080"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    depends_on:
      replica: { condition: service_healthy }
    restart: unless-stopped

  replica:
    build: ..
    deploy:
      replicas: ${REPLICAS:-2}
    cpus: ${CORES:-1}
    environment:
      TRANSLATOR_DATABASE_URL: postgresql://translator@postgres/translator
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
      TRANSLATOR_REDIS_URL: redis://redis
      TRANSLATOR_OWNER_KEY: ${TRANSLATOR_OWNER_KEY:-}
      TRANSLATOR_CORES: ${CORES:-1}
      FORWARDED_ALLOW_IPS: "*"  # Only nginx can reach a replica.
    volumes: ["models:/data"]
    stop_grace_period: 40s
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
    restart: unless-stopped

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: translator
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    command: ["postgres", "-c", "max_connections=500"]  # Each replica takes up to 10.
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "translator"]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7.2-alpine
    command: ["redis-server", "--save", ""]  # The counts last an hour at most, and need no disk.
    restart: unless-stopped

volumes:
  database:
  models:
