#!/usr/bin/env bash
# Installs the named programs into bin/tools, at the versions that cmp links or is compared with.
set -euo pipefail
cd "$(dirname "$0")/.."
export GOBIN=$PWD/bin/tools CGO_ENABLED=0

install_as() {
  GOBIN=$GOBIN/$1.d go install "$2"
  ln -sf "$1.d/${1%-*}" "$GOBIN/$1"
}

for name in "$@"; do
  case $name in
  helm)
    # The releases that Argo CD ships are installed beside the linked one.
    install_as helm-3.19 helm.sh/helm/v3/cmd/helm@v3.19.4
    install_as helm-4.2 helm.sh/helm/v4/cmd/helm@v4.2.1
    package=helm.sh/helm/v3/cmd/helm@$(go list -m -f '{{.Version}}' helm.sh/helm/v3)
    ;;
  ytt) package=carvel.dev/ytt/cmd/ytt@$(go list -m -f '{{.Version}}' carvel.dev/ytt) ;;
  kustomize)
    install_as kustomize-5.7 sigs.k8s.io/kustomize/kustomize/v5@v5.7.1
    package=sigs.k8s.io/kustomize/kustomize/v5@v5.8.2
    ;;
  kubeconform) package=github.com/yannh/kubeconform/cmd/kubeconform@v0.8.0 ;;
  *)
    echo "tools.sh: unknown program $name" >&2
    exit 2
    ;;
  esac
  go install "$package"
done
