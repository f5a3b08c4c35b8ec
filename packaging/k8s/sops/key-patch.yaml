# Mounts the Secret cmp-ytt-sops, whose entry keys.txt holds one or more age keys, in the sidecar alone.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
        # Named so that it stays first.
        - name: argocd-repo-server
        - name: cmp-ytt
          env:
            - name: SOPS_AGE_KEY_FILE
              value: /sops/keys.txt
          volumeMounts:
            - name: cmp-ytt-sops
              mountPath: /sops
              readOnly: true
      volumes:
        - name: cmp-ytt-sops
          secret:
            secretName: cmp-ytt-sops
