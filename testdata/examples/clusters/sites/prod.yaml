version: v1.30.6
nodeCidr: 10.6.0.0/24
groups:
  md-0:
    count: 5
    flavor: small
