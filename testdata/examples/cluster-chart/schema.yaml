#! What an Application may set in plugin.env.
#@data/values-schema
---
cloud: openstack
region: lab
#! With an existing network's ID, no subnet is created.
network_id: ""
node_cidr: 10.6.0.0/24
floating_ip: ""
zones: 3
#@schema/default ["192.0.2.0/24"]
admin_cidrs: [""]
