# Argo CD's AppProject, argoproj.io/v1alpha1.

AppProject:
  base: application.Resource
  doc: Limits what a group of Applications may deploy, from where and to where.
  fields:
    spec! Spec: The limits, and who may work within them.

Spec:
  fields:
    description string: {maxLength: 255, doc: What the project is for.}
    sourceRepos []string: Globs of the repositories that Applications may render.
    sourceNamespaces []string: Globs of the namespaces in which they may lie.
    destinations []application.Destination: The clusters and namespaces that they may deploy to.
    destinationServiceAccounts []ServiceAccount: Whom Argo CD acts as at each destination.
    permitOnlyProjectScopedClusters boolean: Allows only the clusters that name this project.
    clusterResourceWhitelist []ClusterKind: The cluster-scoped objects that are allowed.
    clusterResourceBlacklist []ClusterKind: The cluster-scoped objects that are forbidden.
    namespaceResourceWhitelist []Kind: The namespaced kinds that are allowed.
    namespaceResourceBlacklist []Kind: The namespaced kinds that are forbidden.
    orphanedResources Orphans: Looks for objects that no Application owns.
    roles []Role: What users and tokens may do.
    syncWindows []Window: When syncs are allowed or forbidden.
    signatureKeys []SignatureKey: Keys of which one must have signed a commit.
    sourceIntegrity Integrity: How sources must prove where they come from.

ServiceAccount:
  fields:
    server! string: The URL of the cluster's API server.
    namespace string: The destination's namespace.
    defaultServiceAccount! string: The service account to act as.

Kind:
  fields:
    group! string: The API group, as a glob.
    kind! string: The kind, as a glob.

ClusterKind:
  base: Kind
  fields:
    name string: The object's name, as a glob.

Orphans:
  fields:
    warn boolean: Puts a warning on the Applications of a namespace that has any.
    ignore []IgnoredOrphan: Objects that do not count.

IgnoredOrphan:
  base: ClusterKind
  fields:
    group string:
    kind string:

Role:
  fields:
    name! string: The role's name.
    description string: What the role is for.
    policies []string: Its rules, as lines of Argo CD's RBAC policy.
    groups []string: The groups of users that have it.
    jwtTokens []Token: The tokens that have been issued for it.

Token:
  fields:
    id string: The token's ID.
    iat! int64: When it was issued, in Unix time.
    exp int64: When it expires, in Unix time.

Window:
  fields:
    kind string: allow or deny.
    description string: Why there is such a window.
    schedule string: When it opens, as for cron.
    duration string: How long it stays open.
    timeZone string: The time zone of the schedule.
    applications []string: Globs of the Applications that it holds for.
    namespaces []string: Globs of the destination namespaces that it holds for.
    clusters []string: Globs of the clusters that it holds for.
    andOperator boolean: Requires all three lists to match, and not just one.
    manualSync boolean: Lets a user sync all the same.
    syncOverrun boolean: Lets a sync that is under way finish.

SignatureKey:
  fields:
    keyID! string: The ID of a GnuPG key.

Integrity:
  fields:
    git! GitIntegrity: The rules for git repositories.

GitIntegrity:
  fields:
    policies! []Policy: The signatures that each repository needs.

Policy:
  fields:
    repos! []Repository: The repositories that it holds for.
    gpg! Signatures: The signatures that they need.

Repository:
  fields:
    url! string: A glob of repository URLs.

Signatures:
  fields:
    mode! string: Which commits must be signed.
    keys! []string: The IDs of the trusted GnuPG keys.
