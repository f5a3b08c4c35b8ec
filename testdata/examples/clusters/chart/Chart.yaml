apiVersion: v2
name: cluster
description: A Cluster API cluster on OpenStack
version: 1.0.0
