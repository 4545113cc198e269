#!/bin/bash
# Gradescope runs this once, as root, to build the image. Written for Ubuntu 22.04.
set -euo pipefail
umask 022

source=${AUTOGRADER_DIR:-/autograder}/source
grader=${WARPGRADE_HOME:-/opt/warpgrade}

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends ca-certificates g++ make python3 python3-venv

# Submissions are compiled and run by another user, who needs the tools and must not see the course.
chmod -R go-rwx "$source"
mkdir -p "$grader"
cp -r "$source/warpgrade/." "$grader"
chmod -R go+rX "$grader"

# Installs nvcc. If the programs must be built, that is one file at a time, for want of memory.
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-1}
python3 "$grader/run_grader.py" doctor --assignment "$source/course"
apt-get clean

# A broken image fails here, not on a student. This also leaves the oracles compiled and the reference timed.
python3 "$grader/run_grader.py" gradescope --check --assignment "$source/course"
