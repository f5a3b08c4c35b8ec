# OpenStackMachineTemplate v1beta2, as changes to v1beta1.

OpenStackMachineTemplate:
  base: v1beta1-machine.OpenStackMachineTemplate
  fields:
    spec Spec:
    status v1beta2-status.MachineTemplate:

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
  without: [flavorID]
  fields:
    identityRef Identity:
    flavor! Flavor: Nova flavor, which sets the server's size.
    image! Image:
    serverMetadata [key=key]Metadata:
    schedulerHintAdditionalProperties [key=name]Hint:
    rootVolume RootVolume:
    additionalBlockDevices [key=name]BlockDevice:
    ports [atomic]Port:
    securityGroups [atomic]select.Resource:
  rules: {}

Identity:
  base: v1beta1-machine.Identity
  fields:
    type string:

Flavor:
  base: select.ByName
  fields:
    id string:

Image:
  base: select.Image
  fields:
    imageRef ImageRef:

ImageRef:
  base: select.ImageRef
  fields:
    name! nonempty:

Subnet:
  base: select.Subnet
  fields:
    filter SubnetFilter:

SubnetFilter:
  base: select.SubnetFilter
  fields:
    ipVersion int32:

Metadata:
  base: v1beta1-machine.Metadata
  fields:
    key! nonempty:
    value! nonempty:

Hint:
  base: v1beta1-machine.Hint
  fields:
    value! HintValue:

HintValue:
  base: v1beta1-machine.HintValue
  fields:
    number int32:

RootVolume:
  base: v1beta1-machine.RootVolume
  fields:
    sizeGiB! int32:

BlockDevice:
  base: v1beta1-machine.BlockDevice
  fields:
    name! nonempty:
    sizeGiB! int32:
    storage! Storage:

Storage:
  base: v1beta1-machine.Storage
  fields:
    type! string: {enum: [Local, Volume]}

Port:
  base: v1beta1-machine.Port
  without: [disablePortSecurity]
  fields:
    enablePortSecurity PortSecurity:
    fixedIPs [atomic]FixedIP:
    allowedAddressPairs [atomic]AddressPair:
    valueSpecs [key=name]ValueSpec:

PortSecurity: {type: boolean, doc: Whether security groups and anti-spoofing apply to the port.}

FixedIP:
  base: v1beta1-machine.FixedIP
  fields:
    subnet Subnet:

AddressPair:
  base: v1beta1-machine.AddressPair
  fields:
    ipAddress! nonempty:

ValueSpec:
  base: v1beta1-machine.ValueSpec
  fields:
    name! nonempty:
    key! nonempty:
    value! nonempty:
