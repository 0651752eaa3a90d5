#!/bin/bash
# Runs a command in a network of its own, with only loopback, if this user may make one. mpirun
# listens on every interface whatever it is told, and a test has no business being reachable.
set -eu
if unshare --net ip link set lo up 2>/dev/null; then
  exec unshare --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
echo "note: running in this machine's network, for want of the right to make a private one" >&2
exec "$@"
