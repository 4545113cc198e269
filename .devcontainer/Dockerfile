# `make doctor` adds nvcc and the Python packages. On Apple silicon it also builds the grader, with these libraries.
FROM ubuntu:24.04
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates cmake g++ git make ninja-build python3 python3-venv \
      libeigen3-dev libfmt-dev libmd-dev libseccomp-dev nlohmann-json3-dev \
 && rm -rf /var/lib/apt/lists/*
