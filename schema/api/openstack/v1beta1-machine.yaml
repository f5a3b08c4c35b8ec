# OpenStackMachineTemplate v1beta1. A cluster's bastion is a Machine too.

OpenStackMachineTemplate:
  base: resource
  doc: The pattern from which Cluster API creates a group of OpenStack servers.
  fields:
    spec Spec: The pattern itself.
    status v1beta1-status.MachineTemplate: What a node made from this template offers, for autoscaling from zero.

Spec:
  fields:
    template! Template: What each new OpenStackMachine starts from.

Template:
  fields:
    spec! Machine: The server to create for each machine.

Machine:
  fields:
    identityRef Identity: Credentials for this machine, if not the cluster's.
    providerID string: The server's ID as its Node states it. The provider fills it in.
    flavor nonempty: Nova flavor, by name.
    flavorID nonempty: Nova flavor, by ID. It wins over flavor.
    image! select.Image: Glance image to boot.
    sshKeyName string: Nova key pair to install.
    configDrive boolean: Delivers metadata on an attached drive.
    tags [set]string: Tags put on the server and on what is created with it.
    serverMetadata [key=key]Metadata: Nova metadata to set on the server.
    serverGroup select.ByName: Server group to join, for affinity or anti-affinity.
    schedulerHintAdditionalProperties [key=name]Hint: Extra hints for the Nova scheduler.
    rootVolume RootVolume: Boots from a Cinder volume instead of the flavor's disk.
    additionalBlockDevices [key=name]BlockDevice: More disks to attach.
    ports []Port: Network interfaces. With none, the server gets one on the cluster's network.
    securityGroups []select.Resource: Security groups for each port that lists none of its own.
    trunk boolean: Makes each port a trunk, unless the port says otherwise.
    floatingIPPoolRef PoolRef: IPAM pool from which to claim a floating IP.
  rules:
    give either flavor or flavorID: (has(self.flavor) || has(self.flavorID))

Identity:
  fields:
    type! string: {enum: [Secret, ClusterIdentity], default: Secret, doc: What kind of object name refers to.}
    name! nonempty: The Secret with a clouds.yaml key, or the OpenStackClusterIdentity.
    cloudName! nonempty: Entry of clouds.yaml to use.
    region string: Region to use in place of the one in clouds.yaml.
  rules:
    keep region as it was when the object was created: (!has(self.region) && !has(oldSelf.region)) || self.region == oldSelf.region

Metadata:
  fields:
    key! string: {maxLength: 255, doc: Name of the entry.}
    value! string: {maxLength: 255, doc: Text of the entry.}

Hint:
  fields:
    name! nonempty: The hint's key, as the scheduler knows it.
    value! HintValue: The hint's value, with its type.

HintValue:
  fields:
    type! string: {enum: [Bool, String, Number], doc: Says which of the other fields is set.}
    bool boolean: The value, for type Bool.
    number integer: The value, for type Number.
    string nonempty: {maxLength: 255, doc: "The value, for type String."}
  rules:
    give bool with type Bool, and with no other type: "has(self.type) && self.type == 'Bool' ? has(self.bool) : !has(self.bool)"
    give number with type Number, and with no other type: "has(self.type) && self.type == 'Number' ? has(self.number) : !has(self.number)"
    give string with type String, and with no other type: "has(self.type) && self.type == 'String' ? has(self.string) : !has(self.string)"

Volume:
  fields:
    type string: Cinder volume type, if not the cloud's default.
    availabilityZone VolumeZone: Cinder zone in which to create the volume.

RootVolume:
  base: Volume
  fields:
    sizeGiB! integer: {minimum: 1, doc: Capacity in GiB.}

VolumeZone:
  fields:
    from string: {enum: [Name, Machine], default: Name, doc: Whether the zone is the one in name or the machine's own.}
    name nonempty: {pattern: "^[^ ]+$", doc: The zone to use when from is Name.}
  rules:
    give name unless from is Machine, and leave it out if it is: "!has(self.from) || self.from == 'Name' ? has(self.name) : !has(self.name)"

BlockDevice:
  fields:
    name! string: Tags the device, and ends the name of its volume.
    sizeGiB! integer: {minimum: 1, doc: Capacity in GiB.}
    storage! Storage: What backs the device.

Storage:
  fields:
    type! string: Local for the hypervisor's disk, or Volume for Cinder.
    volume Volume: Cinder settings, for type Volume.

# What a port has both as asked for and as reported in a status.
PortOptions:
  fields:
    description string: Free text stored on the port.
    tags [set]string: Tags for the port, on top of the machine's.
    trunk boolean: Whether the port is the parent of a trunk.
    adminStateUp boolean: Whether the port is administratively up.
    macAddress string: MAC address to ask for.
    allowedAddressPairs []AddressPair: Other addresses from which the port may send.
    disablePortSecurity boolean: Turns off security groups and anti-spoofing on the port.
    hostID string: Host to which the port is bound.
    vnicType string: Kind of virtual NIC, such as normal, direct or baremetal.
    profile BindingProfile: Settings for the port's binding.
    propagateUplinkStatus boolean: Makes an SR-IOV port follow the link state of its physical function.
    valueSpecs [key=name]ValueSpec: Extra attributes for Neutron's create request.

Port:
  base: PortOptions
  fields:
    nameSuffix string: Ends the port's name, in place of its index.
    network select.Resource: Network to attach to, if not the cluster's.
    fixedIPs [atomic]FixedIP: Subnets and addresses to ask for.
    securityGroups [atomic]select.Resource: Security groups for this port, in place of the machine's.

FixedIP:
  fields:
    subnet select.Subnet: Subnet that the address comes from.
    ipAddress string: The address to ask for. Neutron picks one if this is left out.

AddressPair:
  fields:
    ipAddress! string: Address or range to allow.
    macAddress string: MAC address to allow with it, if not the port's.

BindingProfile:
  fields:
    ovsHWOffload boolean: Offloads Open vSwitch to the NIC.
    trustedVF boolean: Marks the SR-IOV virtual function as trusted.

ValueSpec:
  fields:
    name! string: Identifies the entry within its list. Neutron never sees it.
    key! string: Attribute to set.
    value! string: What to set it to.

PoolRef:
  mapType: atomic
  fields:
    apiGroup string: API group of the pool.
    kind! string: Kind of the pool, such as OpenStackFloatingIPPool.
    name! string: Name of the pool object.
