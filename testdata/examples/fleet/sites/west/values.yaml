zone: west.example.com
upstraem: 192.0.2.53
