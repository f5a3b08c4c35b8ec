apiVersion: neutron.understack.rackspace.net/v1alpha1
kind: NeutronRouterFlavor
metadata:
  name: firewall
spec:
  cloudCredentialsRef: {secretName: sync-credentials, cloudName: openstack}
  name: firewall
  description: One of the lab's hardware firewalls
  service_profiles:
    - driver: routers.appliance.Driver
      meta_info:
        resource_class: firewall.small
