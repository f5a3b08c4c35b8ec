#!/usr/bin/env bash
# The job of gitlab.yml. It writes a comment if the variable PLAN_TOKEN is set.
source "$(dirname "$0")/common.sh"
[[ -n ${CI_MERGE_REQUEST_IID:-} ]] || fail 'this job is only for the pipeline of a merge request'

# GitLab caches only what lies in the checkout, where cmp must not take it for a part of the change.
export GATE_HOME=$CI_PROJECT_DIR/.cmp-ci
mkdir -p "$GATE_HOME"
echo '*' >"$GATE_HOME/.gitignore"
"$here/resolve.sh" >/dev/null
"$here/install.sh" >/dev/null

# The first of each pair is set where the pipeline runs on the result of the merge.
base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
head=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}
labels=$(jq --null-input 'env.CI_MERGE_REQUEST_LABELS // "" | split(",")')
status=0
GATE_DEFAULT_BRANCH=$CI_DEFAULT_BRANCH "$here/gate.sh" text "$base" "$head" "$labels" || status=$?

if [[ -z ${PLAN_TOKEN:-} ]]; then
  cat "$GATE_HOME/plan.md"
  echo 'cmp: there is no comment, since this pipeline does not have the variable PLAN_TOKEN'
elif ! GATE_TOKEN=$PLAN_TOKEN "$here/comment.sh" gitlab; then
  fail 'the comment could not be written; PLAN_TOKEN needs the scope api and the role Reporter'
fi
exit "$status"
