# What an approval is for, from the JSON of a plan. Lines, and values that differ from run to run, are left out.
input | [
  (.apps[] | .name as $app | .effects[]? | {
    $app, action, object, machines, summary,
    reasons: [.reasons[]? | select(.unstable | not) | {path, from, to}]
  }),
  (.apps[] | .name as $app | .diffs[]? | select(.action == "remove") | {$app, object, kept}),
  (.findings[] | select(.code == "pruned-object") | {app, apps, object})
] | sort
