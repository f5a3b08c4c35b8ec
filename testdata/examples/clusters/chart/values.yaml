version: v1.30.6
image: ubuntu-24.04-kubernetes
nodeCidr: 10.6.0.0/24
controlPlane:
  count: 3
  flavor: medium
# Each group has a count and a flavor.
groups: {}
calico: v3.28.2
