# OpenStackCluster and its template, v1alpha7, as changes to v1beta1.

OpenStackCluster:
  base: v1beta1.OpenStackCluster
  fields:
    spec Spec:
    status Status:

OpenStackClusterTemplate:
  base: v1beta1.OpenStackClusterTemplate
  fields:
    spec TemplateSpec:

TemplateSpec:
  base: v1beta1.TemplateSpec
  fields:
    template! Template:

Template:
  base: v1beta1.Template
  fields:
    spec! Spec:

Spec:
  base: v1beta1.Spec
  without: [managedSubnets, subnets, networkMTU, externalNetwork, disableExternalNetwork, apiServerPort]
  fields:
    identityRef v1alpha7-machine.Identity:
    cloudName string: Entry of the Secret's clouds.yaml to use.
    nodeCidr string: Address range of a new network for the nodes. Leave it out to use an existing network.
    dnsNameservers [set]string: DNS servers of the subnet that the provider creates.
    networkMtu integer: MTU of the new network.
    network v1alpha7-machine.Filter: Existing network for the nodes, used when there is no nodeCidr.
    subnet v1alpha7-machine.SubnetFilter: Existing subnet for the nodes, used when there is no nodeCidr.
    router v1alpha7-machine.Filter:
    externalRouterIPs []RouterIP:
    externalNetworkId string: ID of the network that supplies floating IPs and outbound access.
    apiServerLoadBalancer LoadBalancer:
    apiServerPort integer: Port of the API server's listener.
    controlPlaneEndpoint Endpoint:
    managedSecurityGroups boolean: Has the provider create the nodes' security groups.
    allowAllInClusterTraffic boolean: Opens every port between the nodes, with managedSecurityGroups.
    bastion Bastion:
  rules: {}

RouterIP:
  base: v1beta1.RouterIP
  fields:
    subnet! v1alpha7-machine.SubnetFilter:

LoadBalancer:
  base: v1beta1.LoadBalancer
  without: [enabled, flavor, availabilityZone, network, subnets, allowedCIDRs, monitor]
  fields:
    enabled boolean: Set to true to create the load balancer.
    additionalPorts []integer:
    allowedCidrs []string: Source ranges that may connect. An empty list lets anyone in.

Endpoint:
  fields:
    host! string: DNS name or IP address to connect to.
    port! int32: TCP port to connect to.

Bastion:
  base: v1beta1.Bastion
  without: [enabled, floatingIP, spec]
  fields:
    enabled boolean: Set to true to create the bastion.
    instance v1alpha7-machine.Machine: The bastion's server.
  rules: {}

Status:
  base: v1beta1-status.Cluster
  without: [ready, initialization, conditions]
  fields:
    ready! boolean: True once the cluster can take machines.
    apiServerLoadBalancer LoadBalancerStatus:
    controlPlaneSecurityGroup SecurityGroup:
    workerSecurityGroup SecurityGroup:
    bastionSecurityGroup SecurityGroup:
    bastion BastionStatus:

LoadBalancerStatus:
  base: v1beta1-status.LoadBalancer
  without: [loadBalancerNetwork]

BastionStatus:
  base: v1beta1-status.Bastion
  without: [resolved, resources]

SecurityGroup:
  base: v1beta1-status.Named
  fields:
    rules []Rule: The rules that it now holds.

Rule:
  base: v1beta1.Rule
  without: [direction, etherType, remoteManagedGroups]
  fields:
    name! string: The rule's ID in Neutron.
    securityGroupID! string: The group that holds the rule.
    description! string:
    direction! string: Either ingress or egress.
    etherType! string: Either IPv4 or IPv6.
    protocol! string:
    portRangeMin! integer:
    portRangeMax! integer:
    remoteIPPrefix! string: The other end, as an address range.
    remoteGroupID! string: The other end, as a security group's ID.
