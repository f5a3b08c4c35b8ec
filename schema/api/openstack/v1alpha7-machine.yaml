# OpenStackMachineTemplate v1alpha7, as changes to v1beta1.

OpenStackMachineTemplate:
  base: v1beta1-machine.OpenStackMachineTemplate
  without: [status]
  fields:
    spec Spec:

Spec:
  base: v1beta1-machine.Spec
  fields:
    template! Template:

Template:
  base: v1beta1-machine.Template
  fields:
    spec! Machine:

Machine:
  base: v1beta1-machine.Machine
  without: [serverGroup, schedulerHintAdditionalProperties, floatingIPPoolRef]
  fields:
    identityRef Identity:
    cloudName string: Entry of clouds.yaml to use for this machine.
    instanceID string: The server's ID in Nova. The provider fills it in.
    image string: Glance image to boot, by name.
    imageUUID string: Glance image to boot, by ID. It wins over image.
    floatingIP string: An existing, unused floating IP to attach.
    serverMetadata map[string]string:
    serverGroupID string: ID of the server group to join.
    rootVolume RootVolume:
    additionalBlockDevices [key=name]BlockDevice:
    ports []Port:
    securityGroups []Filter:
  rules: {}

Identity:
  fields:
    kind! nonempty: Kind of the object that holds the credentials. The provider supports Secret.
    name! string: Name of that object, in the same namespace.

Volume:
  base: v1beta1-machine.Volume
  fields:
    availabilityZone string:

RootVolume:
  base: Volume
  without: [type]
  fields:
    diskSize integer: Capacity of the volume in GiB.
    volumeType string: Cinder volume type to ask for.

BlockDevice:
  base: v1beta1-machine.BlockDevice
  without: [sizeGiB]
  fields:
    sizeGiB! integer: Capacity of the device in GiB.
    storage! Storage:

Storage:
  base: v1beta1-machine.Storage
  fields:
    volume Volume:

Port:
  base: v1beta1-machine.Port
  without: [hostID, securityGroups]
  fields:
    network Filter:
    fixedIPs []FixedIP:
    allowedAddressPairs []AddressPair:
    securityGroupFilters []Filter: Security groups for this port alone.
    hostId string: Host to bind the port to.

FixedIP:
  base: v1beta1-machine.FixedIP
  fields:
    subnet! SubnetFilter:

AddressPair:
  base: v1beta1-machine.AddressPair
  fields:
    ipAddress string:

# Picks a network, a router or a security group.
Filter:
  fields:
    id string: Matches this ID.
    name string: Matches this name.
    description string: Matches this description.
    projectId string: Matches within the project with this ID.
    tags string: Matches what has all of these comma-separated tags.
    tagsAny string: Matches what has at least one of these comma-separated tags.
    notTags string: Skips what has all of these comma-separated tags.
    notTagsAny string: Skips what has at least one of these comma-separated tags.

SubnetFilter:
  base: [select.Addressing, Filter]
  without: [gatewayIP, ipv6RAMode]
  fields:
    gateway_ip string: Matches a subnet with this gateway.
    ipv6RaMode string: Matches a subnet with this router advertisement mode.
