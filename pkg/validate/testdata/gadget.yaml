# One of each thing that a CRD can ask for. The message of every transition rule starts with "change:".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations:
            - {rule: "self.metadata.name != 'reserved'", message: the name is reserved}
          properties:
            status:
              type: object
              properties: {size: {type: integer}}
            spec:
              type: object
              x-kubernetes-validations:
                - {rule: "!has(oldSelf.owner) || has(self.owner)", message: "change: owner cannot be removed", fieldPath: .owner}
                - {rule: "!has(self.range) || !has(self.range.min) || self.range.min <= 10", message: the range starts too late, fieldPath: .range.min}
                - {rule: "!has(self.owner) || self.owner != 'legacy' && self.owner != 'oldSelf'", messageExpression: "'no such owner on the ' + self.tier + ' tier'"}
              properties:
                replicas: {type: integer}
                owner: {type: string}
                region:
                  type: string
                  minLength: 1
                  x-kubernetes-validations: [{rule: self == oldSelf, message: "change: region is immutable"}]
                tier:
                  type: string
                  enum: [basic, gold]
                  default: basic
                  x-kubernetes-validations: [{rule: "oldSelf != 'gold' || self == 'gold'", message: "change: no downgrade"}]
                size:
                  type: integer
                  format: int32
                  x-kubernetes-validations: [{rule: self >= oldSelf, message: "change: size cannot shrink"}]
                range:
                  type: object
                  required: [max]
                  properties: {min: {type: integer}, max: {type: integer, default: 20}}
                  x-kubernetes-validations: [{rule: "!has(self.min) || self.min <= self.max", message: min is above max}]
                disks:
                  type: array
                  maxItems: 8
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string, maxLength: 8}
                      gib:
                        type: integer
                        default: 2
                        x-kubernetes-validations: [{rule: self >= oldSelf, message: "change: a disk cannot shrink"}]
                zones:
                  type: array
                  maxItems: 8
                  x-kubernetes-list-type: set
                  items: {type: string, maxLength: 8}
                  x-kubernetes-validations: [{rule: self == oldSelf, message: "change: zones are immutable"}]
                quota:
                  type: object
                  maxProperties: 8
                  additionalProperties:
                    type: integer
                    x-kubernetes-validations:
                      - {rule: self <= 100, message: a quota is at most 100}
                      - {rule: self == oldSelf, message: "change: a quota is immutable"}
                port:
                  x-kubernetes-int-or-string: true
                  anyOf: [{type: integer}, {type: string}]
                  x-kubernetes-validations: [{rule: "type(self) == string || self > 0", message: a port is positive}]
                seal:
                  type: string
                  x-kubernetes-validations:
                    - {rule: "self != 'broken' && (!oldSelf.hasValue() || oldSelf.value() == self)", optionalOldSelf: true, message: "change: the seal must be whole and stay"}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                source:
                  type: object
                  properties: {url: {type: string}, path: {type: string}}
                  oneOf: [{required: [url]}, {required: [path]}]
