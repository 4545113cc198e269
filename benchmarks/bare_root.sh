#!/bin/bash
# A bare root file system, for trying set-up where nothing is installed. Needs root and debootstrap.
#
#   bare_root.sh make ROOT [PACKAGE...]    Debian 12, or set SUITE=jammy COMPONENTS=main,universe
#   bare_root.sh run ROOT COMMAND...       runs it there, with this machine's network
set -euo pipefail

usage() {
  sed -n '2,5s/^# \?//p' "$0" >&2
  exit 2
}

make_root() {
  local packages
  packages=$(IFS=,; echo "ca-certificates${*:+,$*}")
  debootstrap --variant=minbase --components="${COMPONENTS:-main}" --include="$packages" \
    "${SUITE:-bookworm}" "$root" ${MIRROR:+"$MIRROR"}
  cp -L /etc/resolv.conf /etc/hosts "$root/etc/"
  # A network with a proxy of its own needs this machine's certificates.
  cp -L /etc/ssl/certs/ca-certificates.crt "$root/usr/local/share/ca-certificates/host.crt"
  chroot "$root" update-ca-certificates >/dev/null 2>&1
}

run_there() {
  local certificates=/etc/ssl/certs/ca-certificates.crt
  # The mounts live in a namespace of their own, so none is left behind. /sys shows the memory limit.
  exec unshare --mount bash -ec '
    mount -t proc proc "$0/proc"
    mount --rbind /dev "$0/dev"
    mount --rbind /sys "$0/sys"
    exec chroot "$0" "$@"' "$root" \
    env -i HOME=/root PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    PIP_CERT=$certificates SSL_CERT_FILE=$certificates "$@"
}

[ $# -ge 2 ] || usage
action=$1 root=$(realpath -m "$2")
shift 2
case $action in
  make) make_root "$@" ;;
  run) run_there "$@" ;;
  *) usage ;;
esac
