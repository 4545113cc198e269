# Runs the stages that steps.sh defines. Each leaves STAGE.log and STAGE.status; one that never ran, neither.
. ./steps.sh

stage() {
  (set -e; "$1") > "$1.log" 2>&1
  echo $? > "$1.status"
}
passed() {
  read -r status 2> /dev/null < "$1.status" && [ "$status" = 0 ]
}
beside() {
  if [ "$SIDE_BY_SIDE" = 1 ]; then stage "$1" & else stage "$1"; fi
}

# Without optimisation, which is nvcc's default, a function that forgets its `return` does no harm.
forgiving_flags() {
  grep -q 'missing return statement' "$1" || return 0
  echo -O0
  if "$CXX" -fno-unreachable-traps -E - < /dev/null > /dev/null 2>&1; then echo -fno-unreachable-traps; fi
}

beside others
others_job=$!
beside host
host_job=$!
stage device
if passed device; then
  beside assemble
  assemble_job=$!
  stage embed
fi
wait $host_job $others_job
if passed host && passed embed && passed others; then stage object; fi
if passed object; then
  beside gpu_link
  stage cpu_link
  wait $assemble_job
  if passed assemble; then stage resolve; fi
fi
wait
