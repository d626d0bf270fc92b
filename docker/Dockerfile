# Two images, built from the root of a clone:
#   docker build -f docker/Dockerfile --target cpu -t emem-bench:cpu .
#   docker build -f docker/Dockerfile --target gpu -t emem-bench:gpu .
# They share one Python, since a Ray cluster refuses a node with another.

FROM python:3.11-slim-bookworm AS base
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/emem/bin:$PATH
# prior downloads procthor-10k with these.
RUN apt-get update \
    && apt-get install -y --no-install-recommends git git-lfs \
    && rm -rf /var/lib/apt/lists/*
# Ray reads ray_bootstrap_config.yaml in place of asking cloud metadata addresses, which it does even when opted out.
RUN useradd --create-home --uid 1000 emem \
    && install -d -o emem -g emem /work /home/emem/.cache /home/emem/.ai2thor /home/emem/.prior \
    && echo '{}' > /home/emem/ray_bootstrap_config.yaml \
    && python -m venv /opt/emem
ENV RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:1/ \
    HF_HUB_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_UPDATE_CHECK=1 ORT_DISABLE_TELEMETRY=1
WORKDIR /work
CMD ["emem-bench", "--help"]

# CUDA comes with torch's wheels, and the driver's EGL and Vulkan libraries from the NVIDIA Container Toolkit.
FROM base AS gpu
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        libegl1 libgl1 libxext6 libvulkan1 vulkan-tools gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=target=/source,rw pip install "/source[ray,parquet,gym,gpu,hf,train,ai2thor,procthor]"
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics
USER 1000:1000

FROM base AS cpu
RUN --mount=target=/source,rw pip install "/source[ray,parquet,procthor]"
USER 1000:1000
