apiVersion: v2
name: dns
version: 1.0.0
