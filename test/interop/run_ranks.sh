#!/bin/bash
# run_ranks.sh PROGRAM [ARGUMENT...]: three Open MPI ranks on this machine, over shared memory.
# They run in a scratch folder, which has a copy of each argument that is a file.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
arguments=()
for each in "$@"; do
  if [ -f "$each" ]; then
    cp "$each" "$scratch"
    each=./$(basename "$each")
  fi
  arguments+=("$each")
done

# Open MPI does not run as root, which is the only user that many containers have.
as_user=()
if [ "$(id -u)" = 0 ]; then
  chown -R nobody "$scratch"
  as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
fi

cd "$scratch"
HOME=$scratch TMPDIR=$scratch "${as_user[@]}" mpirun -n 3 --host localhost:3 --bind-to none \
  --mca plm isolated --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo \
  --mca btl_vader_single_copy_mechanism none --mca mpi_yield_when_idle 1 "${arguments[@]}"
