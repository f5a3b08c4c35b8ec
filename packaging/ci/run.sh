# shellcheck shell=bash
# How the inputs become command lines of cmp.

run_cmp() {
  local line
  [[ -z $GATE_VALIDATION ]] || set -- "$@" --validation "$GATE_VALIDATION"
  while read -r line; do
    [[ -z $line ]] || set -- "$@" "$line"
  done <<<"$GATE_ARGS"
  env -u GATE_TOKEN -u PLAN_TOKEN CMP_CACHE_DIR="$GATE_HOME/charts" "$GATE_HOME/cmp" "$@"
}

# check_change FORMAT BASE leaves deletions to the plan, where they can be approved.
check_change() { run_cmp check --output "$1" --base "$2" --ignore pruned-object; }
