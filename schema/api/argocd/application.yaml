# Argo CD's Application, argoproj.io/v1alpha1.

Resource:
  base: resource
  fields:
    metadata! object:
    status object: {preserveUnknownFields: true, doc: What Argo CD reports. Its fields are not checked.}

Application:
  base: Resource
  doc: Tells Argo CD what to render, and to which cluster to apply it.
  fields:
    spec! Spec: The sources, the destination and the way to sync.
    operation Operation: A sync that someone has asked for.

Spec:
  fields:
    project! string: The AppProject whose limits hold.
    destination! Destination: Where the objects go.
    source source.Source: The only source.
    sources []source.Source: Several sources, which replace the field source.
    sourceHydrator Hydrator: Renders into a branch first, and syncs from there.
    syncPolicy SyncPolicy: When and how to sync.
    ignoreDifferences []IgnoredDifference: Fields whose live value may differ from the rendered one.
    info []source.NamedValue: Notes for the UI to show.
    revisionHistoryLimit int64: How many past syncs to remember.

Destination:
  fields:
    server string: The URL of the cluster's API server.
    name string: The cluster's name in Argo CD, in place of server.
    namespace string: The namespace of objects that name none.

Hydrator:
  fields:
    drySource! source.DrySource: What is rendered.
    syncSource! SyncSource: Where the rendered objects are synced from.
    hydrateTo Branch: Where they are pushed, if that is another branch.

Branch:
  fields:
    targetBranch! string: The branch's name.

SyncSource:
  base: Branch
  fields:
    path! string: The directory that holds the rendered objects.
    repoURL string: Their repository, if it is not that of drySource.

SyncPolicy:
  fields:
    automated Automated: Syncs without being asked.
    syncOptions []string: Options such as ServerSideApply=true.
    retry Retry: How a failed sync is tried again.
    managedNamespaceMetadata LabelsAndAnnotations: What to put on a namespace that the sync creates.

Automated:
  fields:
    enabled boolean: Turns automated syncs off if it is false.
    prune boolean: Deletes objects that are no longer rendered.
    selfHeal boolean: Undoes changes that were made in the cluster.
    allowEmpty boolean: Lets a sync prune every object.

Retry:
  fields:
    limit int64: How often to try again. A negative number means for ever.
    refresh boolean: Tries again with the latest revision.
    backoff Backoff: How long to wait between attempts.

Backoff:
  fields:
    duration string: The first wait.
    factor int64: What each wait is multiplied by.
    maxDuration string: The longest wait.

LabelsAndAnnotations:
  fields:
    labels map[string]string: The labels.
    annotations map[string]string: The annotations.

IgnoredFields:
  fields:
    name string: The object's name. By default any.
    jsonPointers []string: Fields, as JSON pointers.
    jqPathExpressions []string: Fields, as jq expressions.

IgnoredDifference:
  base: IgnoredFields
  fields:
    group string: The objects' API group.
    kind! string: The objects' kind.
    namespace string: The objects' namespace. By default any.
    managedFieldsManagers []string: Managers whose fields are ignored.

Operation:
  fields:
    sync Sync: What to sync, and how.
    retry Retry: How to try again if it fails.
    initiatedBy Initiator: Who asked for it.
    info []source.NamedValue: Notes for the UI to show.

Initiator:
  fields:
    username string: The user who asked.
    automated boolean: Whether the sync policy started it.

Sync:
  fields:
    revision string: The revision to sync, in place of targetRevision.
    revisions []string: The same for each of several sources.
    source source.Source: A source in place of the Application's, as in a rollback.
    sources []source.Source: The same for several sources.
    manifests []string: Objects to apply in place of any source.
    resources []SyncedResource: The only objects to sync.
    prune boolean: Deletes objects that are no longer rendered.
    dryRun boolean: Changes nothing.
    syncOptions []string: Options for this sync alone.
    syncStrategy Strategy: Whether hooks run.
    autoHealAttemptsCount int64: How often self-healing has been tried.

SyncedResource:
  fields:
    group string: The object's API group.
    kind! string: The object's kind.
    namespace string: The object's namespace.
    name! string: The object's name.

Strategy:
  fields:
    apply Force: Applies the objects and runs no hook.
    hook Force: Applies the objects and runs the hooks.

Force:
  fields:
    force boolean: Deletes and creates an object that cannot be patched.
