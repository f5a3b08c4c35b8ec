#!/usr/bin/env bash
# Looks for the release to run, and prints its cache key and whether cmp must be built instead.
#   GATE_SOURCE   the URL of the repository that has the releases
#   GATE_VERSION  a release that must exist
#   GATE_REF      else the ref that these scripts came from
source "$(dirname "$0")/common.sh"
mkdir -p "$GATE_HOME"
rm -f "$GATE_HOME/release"

case $(uname -sm) in
  'Linux x86_64') platform=linux_amd64 ;;
  'Linux aarch64') platform=linux_arm64 ;;
  'Darwin x86_64') platform=darwin_amd64 ;;
  'Darwin arm64') platform=darwin_arm64 ;;
  *) fail "there is no cmp for $(uname -sm); use a Linux or macOS runner" ;;
esac

version=${GATE_VERSION:-${GATE_REF:-}}
if [[ $version =~ ^[0-9a-f]{40}$ ]]; then
  version=$(git ls-remote --tags -- "$GATE_SOURCE" 'v*.*.*' |
    awk -v commit="$version" '$1 == commit { tag = $2 } END { gsub(/^refs\/tags\/|\^\{\}$/, "", tag); print tag }')
fi

status=404
if [[ $version =~ ^v[0-9][0-9A-Za-z.+-]*$ ]]; then
  release=$GATE_SOURCE/releases/download/$version
  status=$(http --location --retry 2 --write-out '%{http_code}' --output "$GATE_HOME/checksums.txt" \
    --url "$release/checksums.txt")
fi

if [[ $status == 200 ]]; then
  archive=argocd-cmp-ytt_${version}_$platform.tar.gz
  checksum=$(awk -v name="$archive" '$2 == name { print $1 }' "$GATE_HOME/checksums.txt")
  [[ $checksum =~ ^[0-9a-f]{64}$ ]] || fail "the release $version has no checksum for $archive"
  echo "$checksum $release/$archive" >"$GATE_HOME/release"
  printf 'build=false\nkey=cmp-release-%s\n' "$checksum"
elif [[ $status != 404 ]]; then
  fail "$release/checksums.txt answered $status"
elif [[ -n ${GATE_VERSION:-} ]]; then
  fail "$GATE_SOURCE has no release $GATE_VERSION"
else
  # A runner gets the Action's files without their commit, so their content stands for it.
  sources=$(digest_tree "$here/../..")
  printf 'build=true\nkey=cmp-build-%s-%s\n' "$platform" "$sources"
fi
