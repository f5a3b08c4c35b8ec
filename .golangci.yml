version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Clusters still hold Cluster API's v1beta1 objects, so we must read them.
      - path: (clusterapi|owners)/
        linters: [staticcheck]
        text: "SA1019: .*v1beta1"
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
