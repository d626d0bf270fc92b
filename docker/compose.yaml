# A Ray head, workers and a vLLM server on one machine. docs/scaling.md shows how to run it.
name: emem-bench

x-ray: &ray
  image: emem-bench:${IMAGE:-cpu}
  init: true
  shm_size: 2gb
  environment:
    RAY_AUTH_MODE: token
    RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?set it to a random string}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}

services:
  head:
    <<: *ray
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: ${IMAGE:-cpu}
    # The head takes no episodes, so that it has room for the driver.
    command: ray start --head --port 6379 --num-cpus 0 --include-dashboard false --object-store-memory 500000000 --block
    healthcheck:
      test: [CMD, bash, -c, "echo > /dev/tcp/$$(hostname)/6379"]
      interval: 5s
      retries: 24
    volumes:
      - work:/work
      - cache:/home/emem/.cache
      - unity:/home/emem/.ai2thor
      - houses:/home/emem/.prior

  worker:
    <<: *ray
    pull_policy: never
    command: ray start --address head:6379 --num-cpus ${WORKER_CPUS:-4} --object-store-memory 500000000 --block
    depends_on:
      head:
        condition: service_healthy
    restart: on-failure
    deploy:
      replicas: ${WORKERS:-2}
    volumes:
      - cache:/home/emem/.cache
      - unity:/home/emem/.ai2thor
      - houses:/home/emem/.prior

  vllm:
    image: vllm/vllm-openai:${VLLM_VERSION:-v0.35.0}
    profiles: [vllm]
    user: "1000:1000"
    shm_size: 8gb
    command:
      - ${MODEL:-Qwen/Qwen3-VL-8B-Instruct}
      - --max-model-len=${CONTEXT:-32768}
      - '--limit-mm-per-prompt={"image": 128, "video": 0}'
      # Otherwise a reply can fill its whole limit with white space. The default back end refuses this switch.
      - '--structured-outputs-config={"backend": "xgrammar", "disable_any_whitespace": true}'
    environment:
      HOME: /tmp
      USER: emem
      HF_HOME: /cache/huggingface
      HF_TOKEN: ${HF_TOKEN:-}
      VLLM_NO_USAGE_STATS: "1"
    # The head's image gives the shared cache its owner.
    depends_on: [head]
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - cache:/cache
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

volumes:
  work:
  cache:
  unity:
  houses:
