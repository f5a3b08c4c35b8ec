# All of a sync-plugin object but the inside of its spec, which ../openstack-sync/ describes.

NeutronRouterFlavor:
  base: Synced
  doc: A router flavor that the sync operator keeps in Neutron, with its service profiles.

OpenstackPlaceholder:
  base: Synced
  doc: Makes the sync operator check that a set of OpenStack credentials works.

Synced:
  base: resource
  fields:
    spec! object: {preserveUnknownFields: true, doc: What OpenStack should hold and how to sign in to it.}
    status Status: How the latest sync went.

Status:
  fields:
    syncStatus string: {enum: [Synced, Failed, Unknown], doc: Outcome of the latest attempt.}
    lastSyncTime timestamp: When the latest attempt was made.
    observedGeneration int64: The metadata.generation that the latest attempt worked from.
    message string: {maxLength: 2048, doc: The operator's account of the latest attempt.}
    conditions []Condition: The state, aspect by aspect.

Condition:
  base: looseCondition
  fields:
    status! conditionStatus:
    message string: {maxLength: 2048}
    lastTransitionTime timestamp:
