# `make doctor` adds nvcc and the Python packages.
FROM ubuntu:24.04
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates g++ git make python3 python3-venv \
 && rm -rf /var/lib/apt/lists/*
