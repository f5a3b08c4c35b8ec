# Types that every file may use by their bare, lower-case names.

resource:
  fields:
    apiVersion string: Group and version of this object's API.
    kind string: Name of this object's type.
    # The API server describes metadata itself, and refuses a CRD that does.
    metadata object:

nonempty: {type: string, minLength: 1}
uuid: {type: string, format: uuid}
timestamp: {type: string, format: date-time}

quantity:
  type: intOrString
  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$

# The least that a condition holds. Each API tightens it in its own way.
looseCondition:
  fields:
    type! string: The aspect that this condition reports on.
    status! string: Whether the condition holds.
    reason string: One CamelCase word for the cause of the latest change.
    message string: The cause of the latest change, in prose.
    lastTransitionTime! timestamp: When the status last changed.

conditionStatus: {type: string, enum: ["True", "False", Unknown]}

# The condition that Kubernetes' API conventions prescribe.
condition:
  base: looseCondition
  fields:
    type! string:
      maxLength: 316
      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
    status! conditionStatus:
    reason! nonempty:
      maxLength: 1024
      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
    message! string: {maxLength: 32768}
    observedGeneration int64: {minimum: 0, doc: The metadata.generation that this was judged from.}
