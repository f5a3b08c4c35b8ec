#@data/values-schema
---
image: registry.example.com/status-page:1.4.2
#@schema/validation min=1
replicas: 2
team: platform
