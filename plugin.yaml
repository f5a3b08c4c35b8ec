# Written by make generate, from internal/settings.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: cmp-ytt
# There is no spec.version, because it would become part of the name.
spec:
  # CMP_DISCOVER decides what is claimed.
  discover:
    find:
      command: [/usr/local/bin/argocd-cmp-ytt-discover]
  generate:
    command: [/usr/local/bin/argocd-cmp-ytt, generate]
  parameters:
    dynamic:
      command: [/usr/local/bin/argocd-cmp-ytt, parameters, --current]
    static:
      - collectionType: string
        name: renderer
        string: auto
        title: renderer
        tooltip: 'What follows ytt. By default the directory''s own files decide. One of:
          auto, helm, kustomize, ytt.'
      - collectionType: array
        name: ytt-files
        title: ytt-files
        tooltip: More files or directories for ytt, such as a shared library.
      - collectionType: array
        name: ytt-values-files
        title: ytt-values-files
        tooltip: Plain YAML files of ytt data values. Later ones win.
      - collectionType: string
        name: helm-release-name
        title: helm-release-name
        tooltip: The release's name. By default HELM_RELEASE_NAME from plugin.env, else
          the app's name without its namespace.
      - collectionType: array
        name: helm-values-files
        title: helm-values-files
        tooltip: Helm values files, globs or URLs. Later ones win.
      - collectionType: string
        name: helm-values
        title: helm-values
        tooltip: Helm values. They win over the files.
      - collectionType: map
        name: helm-string-parameters
        title: helm-string-parameters
        tooltip: Helm values as for --set-string. They win over all others.
      - collectionType: string
        itemType: boolean
        name: helm-ignore-missing-values-files
        string: "false"
        title: helm-ignore-missing-values-files
        tooltip: Pass over a values file that does not exist.
      - collectionType: string
        itemType: boolean
        name: helm-skip-crds
        string: "false"
        title: helm-skip-crds
        tooltip: Leave out the chart's crds/ directory.
      - collectionType: string
        itemType: boolean
        name: helm-skip-tests
        string: "false"
        title: helm-skip-tests
        tooltip: Leave out the chart's test hooks.
      - collectionType: string
        name: kustomize-load-restrictor
        string: root
        title: kustomize-load-restrictor
        tooltip: 'Where a kustomization''s files may lie: below it, or anywhere in the repository.
          One of: root, repo.'
      - collectionType: string
        name: validation
        title: validation
        tooltip: 'What findings do. strict fails on warnings too. By default CMP_VALIDATION,
          else enforce. One of: strict, enforce, warn, off.'
      - collectionType: array
        name: ignore
        title: ignore
        tooltip: Warnings to silence, as CODE or CODE:GLOB. The glob matches the file or
          the app.
      - collectionType: array
        name: schemas
        title: schemas
        tooltip: Files, directories or URLs of CRDs and JSON Schemas.
      - collectionType: string
        itemType: boolean
        name: allow-empty
        string: "false"
        title: allow-empty
        tooltip: Let a render give no objects, which makes Argo CD prune the whole app.
