# Put POSTGRES_PASSWORD, DEJABUG_ADMIN_TOKEN and your forges' tokens and secrets in a .env file beside this one.
x-dejabug: &dejabug
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgresql://dejabug:${POSTGRES_PASSWORD:?set it in .env}@database/dejabug
  volumes:
    - ./config.yaml:/config/config.yaml:ro
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 30s

services:
  web:
    <<: *dejabug
    command: serve --host 0.0.0.0 --port 8000 --no-worker
    ports:
      - "127.0.0.1:8000:8000"
  worker:
    <<: *dejabug
    command: worker
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: dejabug
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username dejabug
      interval: 3s
      retries: 20
    restart: unless-stopped

volumes:
  database:
