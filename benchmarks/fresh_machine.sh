#!/bin/bash
# Runs the README's commands in a bare root file system that has only make, g++, git and Python.
# Needs root, debootstrap and a network.
#
#   fresh_machine.sh ROOT [root|user] [TARGET...]    by default: as a user, make demo test
set -euo pipefail

[ $# -ge 1 ] || { sed -n '2,5s/^# \?//p' "$0" >&2; exit 2; }
here=$(dirname "$(realpath "$0")")
root=$1 who=${2:-user}
targets=("${@:3}")
[ ${#targets[@]} -gt 0 ] || targets=(demo test)

[ -d "$root/usr" ] || "$here/bare_root.sh" make "$root" make g++ git python3 python3-venv python3-pip
there() { "$here/bare_root.sh" run "$root" "$@"; }
there id student >/dev/null 2>&1 || there useradd --create-home student
git -C "$here/.." bundle create --quiet "$(realpath "$root")/srv/warpgrade.bundle" HEAD

become=()
[ "$who" = root ] || become=(setpriv --reuid=student --regid=student --clear-groups env HOME=/home/student)
there "${become[@]}" bash -ec '
  cd "$(mktemp -d)" && chmod 755 .
  git -c advice.detachedHead=false clone --quiet /srv/warpgrade.bundle warpgrade && cd warpgrade
  for target; do time make "$target"; done' make "${targets[@]}"
