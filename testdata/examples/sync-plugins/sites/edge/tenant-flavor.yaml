apiVersion: neutron.understack.rackspace.net/v1alpha1
kind: NeutronRouterFlavor
metadata:
  name: tenant
spec:
  cloudCredentialsRef: {secretName: sync-credentials, cloudName: openstack}
  name: tenant
  description: Edge sites have no hosts for software routers
  is_enabled: false
  service_profiles:
    - driver: routers.software.Driver
