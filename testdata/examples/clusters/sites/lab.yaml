controlPlane:
  count: 1
groups:
  md-0:
    count: 2
    flavor: small
