#!/usr/bin/env bash
# Installs the named programs into bin/tools, at the versions that cmp links or is compared with.
set -euo pipefail
cd "$(dirname "$0")/.."
export GOBIN=$PWD/bin/tools CGO_ENABLED=0

for name in "$@"; do
  case $name in
  helm) package=helm.sh/helm/v3/cmd/helm@$(go list -m -f '{{.Version}}' helm.sh/helm/v3) ;;
  ytt) package=carvel.dev/ytt/cmd/ytt@$(go list -m -f '{{.Version}}' carvel.dev/ytt) ;;
  kustomize) package=sigs.k8s.io/kustomize/kustomize/v5@v5.8.2 ;;
  kubeconform) package=github.com/yannh/kubeconform/cmd/kubeconform@v0.8.0 ;;
  *)
    echo "tools.sh: unknown program $name" >&2
    exit 2
    ;;
  esac
  go install "$package"
done
