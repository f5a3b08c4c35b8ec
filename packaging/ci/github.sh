#!/usr/bin/env bash
# The Action's main step. The pull request's own text is read from the event's file.
source "$(dirname "$0")/common.sh"
source "$here/run.sh"

event() { jq --raw-output --compact-output "$1" "$GITHUB_EVENT_PATH"; }

# A fork's pull request can read what a branch has cached, and a chart may be private.
name_chart_cache() {
  [[ $GITHUB_EVENT_NAME == pull_request || $(event .repository.private) == true ]] || return 0
  [[ -d $GATE_HOME/charts ]] || return 0
  echo "charts=cmp-charts-$(digest_tree "$GATE_HOME/charts")" >>"$GITHUB_OUTPUT"
}
trap name_chart_cache EXIT

judge_pull_request() {
  local status=0 head labels
  head=$(event .pull_request.head.sha)
  labels=$(event '[.pull_request.labels[].name]')
  "$here/gate.sh" github "refs/remotes/origin/$GITHUB_BASE_REF" "$head" "$labels" || status=$?
  cat "$GATE_HOME/plan.md" >>"$GITHUB_STEP_SUMMARY"
  if [[ -n $GATE_TOKEN ]] && ! "$here/comment.sh" github; then
    [[ $(event '.pull_request | .head.repo.id != .base.repo.id') == true ]] ||
      fail 'the comment could not be written; the job needs the permission pull-requests: write'
    echo '::notice title=cmp::A pull request from a fork may not comment. The plan is in the summary of the job.'
  fi
  exit "$status"
}

GATE_DEFAULT_BRANCH=$(event .repository.default_branch)
export GATE_DEFAULT_BRANCH

case $GITHUB_EVENT_NAME in
  pull_request)
    judge_pull_request
    ;;
  merge_group)
    # GitHub sets this only for a pull request, and cmp must know which branch the checkout stands for.
    GITHUB_BASE_REF=$(event '.merge_group.base_ref | ltrimstr("refs/heads/")')
    export GITHUB_BASE_REF
    # Each pull request had its plan approved before it could join the queue.
    base=$("$here/history.sh" "$(event .merge_group.base_sha)")
    check_change github "$base"
    ;;
  push)
    # This fills the caches that pull requests start from. On another branch it could be mistaken for the gate.
    [[ $GITHUB_REF == "refs/heads/$GATE_DEFAULT_BRANCH" ]] ||
      fail 'the event push is only for the default branch; other branches need pull_request'
    "$here/history.sh" HEAD >/dev/null
    # With no base, every warning would be a new one.
    [[ $GATE_VALIDATION != strict ]] || GATE_VALIDATION=enforce
    run_cmp check --output github
    ;;
  *)
    fail "the event $GITHUB_EVENT_NAME is not supported; use pull_request"
    ;;
esac
