# What the provider reports in v1beta1.

Cluster:
  fields:
    ready! boolean: {default: false, doc: True once machines can be created.}
    initialization Initialization: Progress of the first provisioning.
    conditions []Condition: The state, aspect by aspect.
    failureReason string: Short code for an error that retrying will not mend.
    failureMessage string: That error, in prose.
    failureDomains map[string]FailureDomain: Zones open to the cluster's machines.
    network Network: The network that the nodes are on.
    externalNetwork Tagged: The external network in use.
    router Router: The router in use.
    apiServerLoadBalancer LoadBalancer: The load balancer in front of the API servers.
    controlPlaneSecurityGroup Named: The security group created for control plane nodes.
    workerSecurityGroup Named: The security group created for workers.
    bastionSecurityGroup Named: The security group created for the bastion.
    bastion Bastion: The jump host as it now is.

Initialization:
  fields:
    provisioned boolean: True once the infrastructure has come up.

Condition:
  base: looseCondition
  fields:
    type! nonempty: {maxLength: 256}
    reason nonempty: {maxLength: 256}
    message nonempty: {maxLength: 10240}
    severity string: {maxLength: 32, doc: How grave a false condition is.}

FailureDomain:
  fields:
    controlPlane boolean: Whether control plane machines may go here.
    attributes map[string]string: Whatever else the provider notes about the zone.

Named:
  fields:
    id! string: Its ID in OpenStack.
    name! string: Its name in OpenStack.

Tagged:
  base: Named
  fields:
    tags []string: Its tags in OpenStack.

Network:
  base: Tagged
  fields:
    subnets []Subnet: The subnets of it that are in use.

Subnet:
  base: Tagged
  fields:
    cidr! string: Its address range.

Router:
  base: Tagged
  fields:
    ips []string: Addresses of its external gateway.

LoadBalancer:
  base: Tagged
  fields:
    ip! string: Its floating IP.
    internalIP! string: Its virtual IP.
    allowedCIDRs []string: Source ranges that it lets in.
    loadBalancerNetwork Network: The network that its virtual IP is on.

Bastion:
  fields:
    id string: The server's ID.
    name string: The server's name.
    state string: The server's state in Nova.
    ip string: The server's internal address.
    floatingIP string: The server's external address.
    sshKeyName string: The key pair installed on it.
    resolved Resolved: The IDs that the names and filters in its spec led to.
    resources Resources: What was created along with it.

Resolved:
  fields:
    flavorID string: The flavor chosen.
    imageID string: The image chosen.
    serverGroupID string: The server group chosen.
    ports []ResolvedPort: The ports to create, with every default filled in.

ResolvedPort:
  base: v1beta1-machine.PortOptions
  fields:
    name! string: Full name of the port.
    description! string:
    networkID! string: The network chosen.
    fixedIPs [atomic]ResolvedIP: The subnets and addresses chosen.
    securityGroups [atomic]string: IDs of the security groups chosen.

ResolvedIP:
  base: v1beta1-machine.FixedIP
  fields:
    subnet string: ID of the subnet chosen.

Resources:
  fields:
    ports []CreatedPort: The ports that exist.

CreatedPort:
  base: Named
  without: [name]

MachineTemplate:
  fields:
    capacity map[string]quantity: CPU, memory and storage of one node.
    nodeInfo NodeInfo: Facts about the image that a node boots.

NodeInfo:
  minProperties: 1
  fields:
    operatingSystem string: Its operating system, such as linux.
