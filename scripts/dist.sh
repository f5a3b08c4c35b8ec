#!/usr/bin/env bash
# Builds the release archives and their checksums.
#   VERSION    defaults to git's description of the commit
#   PLATFORMS  defaults to Linux and macOS on both architectures
#   DIST       defaults to dist/
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo dev)}
platforms=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}
dist=${DIST:-dist}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

cp README.md plugin.yaml packaging/plugin-name-only.yaml "$stage"
archives=()
for platform in $platforms; do
  os=${platform%/*} arch=${platform#*/}
  # packaging/ci/resolve.sh asks for this name.
  archive=argocd-cmp-ytt_${version//\//-}_${os}_${arch}.tar.gz
  # The same flags as in the Dockerfile, so that the two share a build cache.
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch \
    go build -trimpath -buildvcs=false -ldflags "-s -w -X main.version=$version" -o "$stage/" ./cmd/...
  mkdir -p "$dist"
  tar --create --gzip --file "$dist/$archive" --owner=0 --group=0 --numeric-owner \
    --directory "$stage" cmp cmp-discover README.md plugin.yaml plugin-name-only.yaml
  archives+=("$archive")
  echo "$dist/$archive"
done

cd "$dist"
shasum --algorithm 256 "${archives[@]}" >checksums.txt
