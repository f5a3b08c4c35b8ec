#!/usr/bin/env bash
# Usage: gate.sh FORMAT BASE HEAD LABELS
# Judges the change from BASE to the checkout, which must contain the commit HEAD. It prints the findings in FORMAT,
# writes the comment to plan.md, and succeeds only if the change may be merged. LABELS is a JSON list of names.
source "$(dirname "$0")/common.sh"
source "$here/run.sh"
format=$1 base=$2 head=$3 labels=$4

verdict='**Failed:** no plan was made. See the log of the job.'
body=$GATE_HOME/body.md
: >"$body"
write_comment() {
  printf '%s\n%s <sub>(%s)</sub>\n\n' "$marker" "$verdict" "$head"
  tail -n +2 "$body"
}
trap 'write_comment >"$GATE_HOME/plan.md"; echo "cmp: ${verdict//[*\`]/}"' EXIT

"$here/history.sh" "$base" >"$GATE_HOME/base"
git merge-base --is-ancestor "$head" HEAD || fail "the checkout does not contain $head, the commit to be judged"

plan() { run_cmp plan --base "$base" "$@"; }
checked=0 planned=0
check_change "$format" "$base" || checked=$?
plan --fail-on="$GATE_FAIL_ON" --output markdown >"$body" || planned=$?
# The flag takes the place of the file's list, which must hold as well.
if ((planned == 0)) && git grep --quiet fail-on "$(<"$GATE_HOME/base")" HEAD -- :/.cmp.yaml; then
  plan --output markdown >"$body" || planned=$?
fi

[[ -s $body ]] || exit 2
verdict='**Failed.** The log of the job has all findings. No label approves this.'
((checked == 0 && planned <= 1)) || exit 1
if ((planned == 0)); then
  verdict='**Passed.**'
  exit 0
fi
[[ -n $GATE_LABEL ]] || exit 1

# The label ends in a digest of the effects, so it holds for any commit with just these effects, and for no other.
plan --output json >"$GATE_HOME/plan.json" || (($? == 1))
effects=$(jq --null-input --compact-output --sort-keys --from-file "$here/effects.jq" "$GATE_HOME/plan.json" | digest)
label=$GATE_LABEL-${effects:0:12}
if ! jq --exit-status --arg name "$label" 'any(. == $name)' <<<"$labels" >/dev/null; then
  verdict="**Needs approval.** To approve exactly these effects, create the label \`$label\` and add it."
  [[ $format == github ]] || verdict+=' Then run a new pipeline.'
  exit 1
fi

# Approval lifts two things and no more: --fail-on, and the warning that a costly object is deleted.
plan --fail-on= --ignore pruned-object --output markdown >"$body"
verdict="**Approved** by the label \`$label\`."
