#!/usr/bin/env bash
# Starts the action on a Node that can run it, whichever one the job's own steps put first on PATH.
# PATH itself stays as it is, since it names the project's toolchains.
unset NODE_OPTIONS

# The runner ships its own Node beside the worker, which is this shell's parent.
worker=$(readlink "/proc/$PPID/exe" 2>/dev/null || true)
mapfile -t on_path < <(type -ap node)

for node in "${worker%/*/*}"/externals/node2[04]/bin/node "${on_path[@]}" \
  "${RUNNER_TOOL_CACHE:-/opt/hostedtoolcache}"/node/2*/*/bin/node /usr/local/bin/node /usr/bin/node; do
  [[ -x $node && $("$node" --version 2>/dev/null) =~ ^v([0-9]+)\.([0-9]+) ]] || continue
  # exec, so that the runner's signals reach the process that must save its work.
  ((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2] >= 20011)) && exec "$node" "${BASH_SOURCE[0]%/*}/action.js"
done

echo "::error::nightloop found no Node 20.11 or later on this runner. Add an actions/setup-node step before it."
exit 1
