#@ load("@ytt:data", "data")
#@ site = data.values

#@yaml/text-templated-strings
---
identity:
  secret: (@= site.region @)-cloud-credentials
  cloud: #@ site.cloud
network:
  id: #@ site.network_id
  nodeCIDR: #@ site.node_cidr
  dns: [192.0.2.53, 198.51.100.53] # plain comments are fine in a template
apiServer:
  provider: amphora
  floatingIP: #@ site.floating_ip
  allowedCIDRs: #@ site.admin_cidrs
failureDomains: #@ ["{}-az{}".format(site.region, n + 1) for n in range(site.zones)]
