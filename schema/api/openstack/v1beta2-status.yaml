# What the provider reports in v1beta2, as changes to v1beta1.

Cluster:
  base: v1beta1-status.Cluster
  without: [ready, failureReason, failureMessage, apiServerLoadBalancer]
  fields:
    conditions [key=type]condition:
    failureDomains [key=name]FailureDomain:
    network Network:
    externalNetwork Tagged:
    router Router:
    apiServerManagedLoadBalancer LoadBalancer: The load balancer created for the API servers.
    controlPlaneSecurityGroup Named:
    workerSecurityGroup Named:
    bastionSecurityGroup Named:
    bastion Bastion:

FailureDomain:
  base: v1beta1-status.FailureDomain
  fields:
    name! nonempty: {maxLength: 256, doc: What Nova calls the zone.}

Named:
  base: v1beta1-status.Named
  fields:
    id! nonempty:
    name! nonempty:

Tagged:
  base: [v1beta1-status.Tagged, Named]
  fields:
    tags [set]string:

Network:
  base: [v1beta1-status.Network, Tagged]
  fields:
    subnets [atomic]Subnet:

Subnet:
  base: [v1beta1-status.Subnet, Tagged]
  fields:
    cidr! nonempty:

Router:
  base: [v1beta1-status.Router, Tagged]
  fields:
    ips [set]string:

LoadBalancer:
  base: [v1beta1-status.LoadBalancer, Tagged]
  fields:
    ip! nonempty:
    internalIP! nonempty:
    allowedCIDRs [set]string:
    loadBalancerNetwork Network:

Bastion:
  base: v1beta1-status.Bastion
  fields:
    resolved Resolved:
    resources Resources:

Resolved:
  base: v1beta1-status.Resolved
  fields:
    ports [atomic]ResolvedPort:

ResolvedPort:
  base: v1beta1-status.ResolvedPort
  without: [disablePortSecurity]
  fields:
    name! nonempty:
    description string:
    networkID! nonempty:
    enablePortSecurity v1beta2-machine.PortSecurity:
    allowedAddressPairs [atomic]v1beta2-machine.AddressPair:
    valueSpecs [key=name]v1beta2-machine.ValueSpec:

Resources:
  base: v1beta1-status.Resources
  fields:
    ports [atomic]CreatedPort:

CreatedPort:
  base: Named
  without: [name]

MachineTemplate:
  base: v1beta1-status.MachineTemplate
  fields:
    conditions [key=type]condition: The template's state, aspect by aspect.
