# OpenStackCluster and its template, v1beta1. The other two versions are written as changes to this one.

OpenStackCluster:
  base: resource
  doc: The OpenStack networks, load balancer and bastion behind one Cluster API cluster.
  fields:
    spec Spec: The infrastructure to create or adopt.
    status v1beta1-status.Cluster: What the provider has created or found.

OpenStackClusterTemplate:
  base: resource
  doc: The pattern from which a ClusterClass creates each cluster's OpenStackCluster.
  fields:
    spec TemplateSpec: The pattern itself.

TemplateSpec:
  fields:
    template! Template: What each new OpenStackCluster starts from.

Template:
  fields:
    spec! Spec: The infrastructure to create or adopt for each cluster.

Spec:
  fields:
    identityRef! v1beta1-machine.Identity: Credentials for the cluster, and for machines that name none of their own.
    tags [set]string: Tags put on every resource created for the cluster.
    managedSubnets [atomic]ManagedSubnet: {maxItems: 1, doc: Subnet to create in a new network. Leave it out to use an existing network.}
    network select.Resource: Existing network for the nodes, used when there are no managedSubnets.
    subnets [atomic]select.Subnet: {maxItems: 2, doc: Existing subnets for the nodes. Two make a dual stack.}
    networkMTU integer: MTU of the network that the provider creates.
    disablePortSecurity boolean: Turns port security off on the network that the provider creates.
    router select.Resource: Existing router to use instead of a new one.
    externalRouterIPs [atomic]RouterIP: Addresses of the router's external gateway.
    externalNetwork select.Resource: Network that supplies floating IPs and outbound access. May be left out if the cloud has only one.
    disableExternalNetwork boolean: Keeps the cluster off every external network.
    apiServerLoadBalancer LoadBalancer: Octavia load balancer in front of the API servers.
    apiServerFixedIP string: Internal address of the API server, or of its load balancer.
    apiServerFloatingIP string: Floating IP for the API server. One is allocated if this is left out.
    disableAPIServerFloatingIP boolean: Leaves the API server without a floating IP.
    apiServerPort integer: {minimum: 0, maximum: 65535, doc: Port on which the API server is reached.}
    controlPlaneEndpoint Endpoint: Where clients reach the API server. The provider fills it in if it is left out.
    controlPlaneAvailabilityZones [set]string: Failure domains that may hold control plane machines.
    controlPlaneOmitAvailabilityZone boolean: Lets Nova choose the zone of each control plane machine.
    managedSecurityGroups SecurityGroups: Has the provider create the nodes' security groups. An empty object gives the standard rules.
    bastion Bastion: Jump host for SSH access to the nodes.
  rules:
    remove bastion.floatingIP, which needs the external network that disableExternalNetwork turns off:
      "has(self.disableExternalNetwork) && self.disableExternalNetwork ? !has(self.bastion) || !has(self.bastion.floatingIP) : true"
    set disableAPIServerFloatingIP to true, since disableExternalNetwork leaves no network for a floating IP:
      "has(self.disableExternalNetwork) && self.disableExternalNetwork ? has(self.disableAPIServerFloatingIP) && self.disableAPIServerFloatingIP : true"

ManagedSubnet:
  fields:
    cidr! string: Address range of the subnet, such as 10.6.0.0/24.
    dnsNameservers []string: DNS servers handed to the nodes.
    allocationPools []AllocationPool: Parts of the range from which Neutron may assign addresses.

AllocationPool:
  fields:
    start! string: First address of the pool.
    end! string: Last address of the pool.

RouterIP:
  fields:
    subnet! select.Subnet: External subnet that the address comes from.
    fixedIP string: The address to ask for.

LoadBalancer:
  fields:
    enabled! boolean: {default: true, doc: Whether to create the load balancer.}
    provider string: Octavia provider, such as amphora or ovn.
    flavor string: Name of the Octavia flavor.
    availabilityZone string: Octavia zone in which to create it.
    network select.Resource: Network for its virtual IP, if not the cluster's.
    subnets [atomic]select.Subnet: Subnets for its virtual IP.
    additionalPorts [set]integer: More TCP ports to forward to the control plane.
    allowedCIDRs [set]string: Source ranges that may connect. Anyone may if there are none.
    monitor Monitor: Health checks on the API servers.

Monitor:
  fields:
    delay integer: {minimum: 0, doc: Seconds from one check to the next.}
    timeout integer: {minimum: 0, doc: Seconds that a check may take.}
    maxRetries integer: {minimum: 0, maximum: 10, doc: Passes after which a member counts as up.}
    maxRetriesDown integer: {minimum: 1, maximum: 10, doc: Failures after which a member counts as down.}

Endpoint:
  fields:
    host string: {maxLength: 512, doc: DNS name or IP address.}
    port int32: TCP port.

SecurityGroups:
  fields:
    allowAllInClusterTraffic! boolean: {default: false, doc: Opens every port between the nodes.}
    allNodesSecurityGroupRules [key=name]Rule: Extra rules for control plane and worker nodes alike.
    controlPlaneNodesSecurityGroupRules [key=name]Rule: Extra rules for control plane nodes only.
    workerNodesSecurityGroupRules [key=name]Rule: Extra rules for workers only.

Rule:
  fields:
    name! string: Identifies the rule within its list.
    description string: Free text stored on the rule.
    direction! string: {enum: [ingress, egress], doc: Which way the traffic flows as the node sees it.}
    etherType string: {enum: [IPv4, IPv6], doc: Address family that the rule covers.}
    protocol string: IP protocol, by name or number.
    portRangeMin integer: Lowest port covered.
    portRangeMax integer: Highest port covered.
    remoteIPPrefix string: The other end, as an address range. Give only one kind of remote.
    remoteGroupID string: The other end, as a security group's ID. Give only one kind of remote.
    remoteManagedGroups []ManagedGroup: The other end, as groups of this cluster. Give only one kind of remote.

ManagedGroup: {type: string, enum: [bastion, controlplane, worker]}

Bastion:
  fields:
    enabled boolean: {default: true, doc: Whether the bastion should exist.}
    availabilityZone string: Nova zone in which to create it.
    floatingIP string: {format: ipv4, doc: Floating IP to give it. One is allocated if this is left out.}
    spec v1beta1-machine.Machine: The server to create.
  rules:
    give the bastion a spec, or set enabled to false: "!self.enabled || has(self.spec)"
