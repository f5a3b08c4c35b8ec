# Ways to pick an existing OpenStack resource.

# A network, a router or a security group.
Resource:
  minProperties: 1
  maxProperties: 1
  fields:
    id uuid: Picks by ID. Use no other field with it.
    filter Filter: Picks by attributes. Use no other field with it.

Subnet:
  base: Resource
  fields:
    filter SubnetFilter:

ByName:
  base: Resource
  fields:
    filter NameFilter:

Image:
  base: Resource
  fields:
    filter ImageFilter:
    imageRef ImageRef: Picks the image of an ORC Image object. Use no other field with it.

ImageRef:
  fields:
    name! string: Name of the Image object, in the same namespace.

NameFilter:
  minProperties: 1
  fields:
    name string: Matches this exact name.

ImageFilter:
  base: NameFilter
  fields:
    tags [set]string: Matches an image with all of these tags.

Filter:
  base: NameFilter
  fields:
    description string: Matches this exact description.
    projectID string: Matches within this project.
    tags [set]Tag: Matches what has all of these tags.
    tagsAny [set]Tag: Matches what has at least one of these tags.
    notTags [set]Tag: Skips what has all of these tags.
    notTagsAny [set]Tag: Skips what has at least one of these tags.

SubnetFilter:
  base: [Filter, Addressing]

Addressing:
  fields:
    cidr string: Matches this address range.
    gatewayIP string: Matches this gateway address.
    ipVersion integer: Matches this IP version, 4 or 6.
    ipv6AddressMode string: Matches this way of assigning IPv6 addresses, such as slaac.
    ipv6RAMode string: Matches this router advertisement mode, such as slaac.

Tag: {type: nonempty, pattern: "^[^,]+$"}
