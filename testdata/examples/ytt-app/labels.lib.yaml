#@ load("@argocd:app.star", "app")

#@ def selector():
app.kubernetes.io/name: status-page
app.kubernetes.io/instance: #@ app.name
#@ end
