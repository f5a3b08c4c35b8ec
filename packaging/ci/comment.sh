#!/usr/bin/env bash
# Usage: comment.sh github|gitlab
# Puts plan.md in the comment that the user of GATE_TOKEN wrote before, or else in a new one.
source "$(dirname "$0")/common.sh"

# The header comes from a file, so that the token is on no command line.
api() {
  http --fail --header @<(printf 'Authorization: Bearer %s\n' "$GATE_TOKEN") \
    --header 'Content-Type: application/json' "$@"
}

if [[ $1 == github ]]; then
  issues=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues
  list=$issues/$(jq .pull_request.number "$GITHUB_EVENT_PATH")/comments one=$issues/comments update=PATCH
  # A job's own token may not ask the REST API who it is.
  user=$(api --data '{"query": "{ viewer { databaseId } }"}' "$GITHUB_GRAPHQL_URL" | jq -e .data.viewer.databaseId)
else
  list=$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes
  one=$list update=PUT
  user=$(api "$CI_API_V4_URL/user" | jq -e .id)
fi

id='' page=0 count=1
while [[ -z $id ]] && ((count > 0)); do
  page=$((page + 1))
  comments=$(api "$list?per_page=100&sort=asc&page=$page")
  # An answer that is no list must not pass for the last page.
  count=$(jq --null-input 'input | arrays // error("the answer is no list") | length' <<<"$comments")
  id=$(jq --argjson user "$user" --arg marker "$marker" \
    'first(.[] | select((.user // .author).id == $user and (.body | startswith($marker))) | .id)' <<<"$comments")
done

method=POST url=$list
[[ -z $id ]] || method=$update url=$one/$id
jq --raw-input --slurp '{body: .}' "$GATE_HOME/plan.md" |
  api --request "$method" --data-binary @- --output /dev/null "$url"
