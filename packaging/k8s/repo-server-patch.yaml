# A strategic-merge patch that adds the plugin to Argo CD's repo-server. Replace the image with the one you built.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
        # Named so that it stays first: kubectl logs and other people's JSON patches count on that.
        - name: argocd-repo-server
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
              # CMP_PARALLELISM (4) times CMP_MAX_MEMORY (512MiB), plus argocd-cmp-server and the renders that wait.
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
            # Not the repo-server's own /tmp, which holds every repository's checkout.
            - name: cmp-ytt-tmp
              mountPath: /tmp
            - name: cmp-ytt-cache
              mountPath: /var/cache/cmp
            # Where the pod has a service account token, this keeps it out of the sidecar.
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
