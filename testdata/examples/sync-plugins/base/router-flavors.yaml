apiVersion: neutron.understack.rackspace.net/v1alpha1
kind: NeutronRouterFlavor
metadata:
  name: tenant
spec:
  cloudCredentialsRef: {secretName: sync-credentials, cloudName: openstack}
  name: tenant
  description: A software router for one project
  service_profiles:
    - driver: routers.software.Driver
---
apiVersion: neutron.understack.rackspace.net/v1alpha1
kind: NeutronRouterFlavor
metadata:
  name: fabric
spec:
  cloudCredentialsRef: {secretName: sync-credentials, cloudName: openstack}
  name: fabric
  description: A VRF on the switch fabric
  service_profiles:
    - driver: routers.fabric.Driver
      meta_info:
        vni_alloc: auto
