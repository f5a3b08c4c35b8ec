# Values for the argo-cd chart of argo-helm: the same sidecar as in repo-server-patch.yaml.
# Helm replaces lists, so merge these two with any that you already set. Replace the image with the one you built.
repoServer:
  extraContainers:
    - name: cmp-ytt
      image: argocd-cmp-ytt
      env:
        - name: CMP_CACHE_DIR
          value: /var/cache/cmp
      resources:
        requests:
          cpu: 100m
          memory: 256Mi
        limits:
          memory: 3584Mi
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
        seccompProfile:
          type: RuntimeDefault
      volumeMounts:
        - name: var-files
          mountPath: /var/run/argocd
          readOnly: true
        - name: plugins
          mountPath: /home/argocd/cmp-server/plugins
        - name: tls-certs
          mountPath: /app/config/tls
          readOnly: true
        - name: ssh-known-hosts
          mountPath: /app/config/ssh
          readOnly: true
        - name: cmp-ytt-tmp
          mountPath: /tmp
        - name: cmp-ytt-cache
          mountPath: /var/cache/cmp
        - name: cmp-ytt-no-token
          mountPath: /var/run/secrets/kubernetes.io/serviceaccount
          readOnly: true
  volumes:
    - name: cmp-ytt-tmp
      emptyDir: {}
    - name: cmp-ytt-cache
      emptyDir: {}
    - name: cmp-ytt-no-token
      emptyDir: {}
