zone: east.example.com
