apiVersion: v2
name: cluster-chart
description: An OpenStackCluster whose values come from ytt
version: 0.1.0
