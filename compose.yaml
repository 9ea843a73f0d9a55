# Three masters on PostgreSQL, and two workers, over the volume "data".
#   TENON_TOKEN=... TENON_CLUSTER_SECRET=... DATABASE_PASSWORD=... docker compose up --build
x-node: &node
  build: .
  init: true
  restart: unless-stopped
  environment: &secret
    TENON_CLUSTER_SECRET: ${TENON_CLUSTER_SECRET:?choose a long random text}
  volumes: [data:/data]

x-master: &master
  <<: *node
  environment:
    <<: *secret
    TENON_TOKEN: ${TENON_TOKEN:?choose a token}
  depends_on:
    database: {condition: service_healthy}
  command:
    - master
    - --masters=3
    - --store=jdbc:postgresql://database/tenon?user=tenon&password=${DATABASE_PASSWORD:?choose letters and digits}
    - --interface=eth0
    - --join=master-1,master-2,master-3
    - --http-host=0.0.0.0

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: tenon
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 2s
      retries: 30
    volumes: [database:/var/lib/postgresql/data]
  master-1: {<<: *master, ports: ["127.0.0.1:8081:8080"]}
  master-2: {<<: *master, ports: ["127.0.0.1:8082:8080"]}
  master-3: {<<: *master, ports: ["127.0.0.1:8083:8080"]}
  worker:
    <<: *node
    command: [worker, --interface=eth0, "--join=master-1:5701,master-2:5701,master-3:5701"]
    stop_grace_period: 30s
    deploy: {replicas: 2}

volumes:
  data:
  database:
