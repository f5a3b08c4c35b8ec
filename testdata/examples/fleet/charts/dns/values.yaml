zone: example.com
upstream: 192.0.2.1
