#!/usr/bin/env bash
# Usage: history.sh BASE
# Fetches what the checkout lacks for a comparison with BASE, and prints the merge base.
source "$(dirname "$0")/common.sh"

# A part of the history can show a common commit that is not the last one. Apps may also name other branches and tags.
fetch=(git fetch --quiet --tags --force --no-recurse-submodules origin '+refs/heads/*:refs/remotes/origin/*')
hint='the history could not be fetched; let the checkout keep its credentials, or have it fetch all history'
shallow=$(git rev-parse --is-shallow-repository)
if [[ $shallow == true ]]; then
  "${fetch[@]}" --unshallow || fail "$hint"
elif ! git cat-file -e "$1^{commit}" 2>/dev/null; then
  "${fetch[@]}" || fail "$hint"
fi
# Unlike a clone, a runner's checkout does not know the default branch, and cmp would take it for main or master.
git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$GATE_DEFAULT_BRANCH"
base=$(git merge-base "$1" HEAD) || fail "HEAD has no commit in common with $1"

# fetch_recorded gives the submodules of the repository in $1 the commits that its commit $2 records for them.
fetch_recorded() {
  local entry commit path
  git -C "$1" ls-tree -r -d -z "$2" | while IFS= read -r -d '' entry; do
    commit=${entry#160000 commit } commit=${commit%%$'\t'*} path=$1/${entry#*$'\t'}
    [[ $entry == 160000* && -e $path/.git ]] || continue
    # Where the commit is gone for good, cmp fails just the apps that need it.
    git -C "$path" cat-file -e "$commit" 2>/dev/null || git -C "$path" fetch --quiet origin "$commit" || continue
    fetch_recorded "$path" "$commit"
  done
}

case $GATE_SUBMODULES in
  recursive)
    # A submodule that is named by ssh would need a key, even if it is public.
    server=${GITHUB_SERVER_URL:-$CI_SERVER_URL}
    git -c "url.$server/.insteadOf=git@${server#*://}:" submodule --quiet update --init --recursive >&2 ||
      fail 'a submodule could not be fetched; have the checkout fetch it, or set the input submodules to none'
    top=$(git rev-parse --show-toplevel)
    fetch_recorded "$top" "$base"
    ;;
  none) ;;
  *) fail 'the input submodules must be recursive or none' ;;
esac
echo "$base"
