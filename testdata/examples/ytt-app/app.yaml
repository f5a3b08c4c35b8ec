#@ load("@ytt:data", "data")
#@ load("labels.lib.yaml", "selector")
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: status-page
spec:
  replicas: #@ data.values.replicas
  selector:
    matchLabels: #@ selector()
  template:
    metadata:
      labels: #@ selector()
    spec:
      containers:
        - name: web
          image: #@ data.values.image
---
apiVersion: v1
kind: Service
metadata:
  name: status-page
spec:
  selector: #@ selector()
  ports:
    - {name: http, port: 80, targetPort: 8080}
