#!/usr/bin/env bash
# Runs a command that prints the output of `go test -v`. Shows all of that output only if the command fails, and
# otherwise each package's verdict and each test that was skipped, with its reason.
set -euo pipefail
log=$(mktemp)
trap 'rm -f "$log"' EXIT

if ! "$@" >"$log" 2>&1; then
  grep -vE '^=== |^ *--- PASS' "$log"
  exit 1
fi
awk '
  /^=== /                     { test = $3 }
  /^ +[a-z0-9_]+\.go:[0-9]+:/ { sub(/^ +[^ ]+ /, ""); reason[test] = $0 }
  /^ *--- SKIP/               { print "skipped " $3 ": " reason[$3] }
  /^ok /                      { print }
' "$log"
