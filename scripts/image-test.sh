#!/usr/bin/env bash
# Builds the Dockerfile without a container engine or a registry, and renders the examples in the result.
# Needs root on Debian, with buildah, debootstrap, a static sops and age-keygen; .ci/run installs the last two.
# The base images are stand-ins: a minimal Debian from this machine's mirror, the same with this machine's Go and its
# caches mounted, and one that holds this machine's sops.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
  echo "image-test: $*" >&2
  exit 1
}
PATH=$PATH:$PWD/bin/conda/bin
for program in buildah debootstrap go sops age-keygen; do
  command -v "$program" >/dev/null || fail "needs $program on PATH"
done
[[ $EUID == 0 ]] || fail "needs root, for debootstrap and chroot"

work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
chmod 755 "$work"
export BUILDAH_ISOLATION=chroot
buildah() { command buildah --root "$work/storage" --runroot "$work/run" --storage-driver vfs "$@"; }

echo "== stand-in base images"
suite=$(sed -n 's/^ARG RUNTIME_IMAGE=.*:\(.*\)-slim$/\1/p' Dockerfile)
# shellcheck disable=SC2016 # apt expands it
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | sed -n 1p)
[[ $mirror ]] || fail "apt knows no Debian mirror; run apt-get update"
base=$(buildah from scratch)
debootstrap --variant=minbase "$suite" "$(buildah mount "$base")" "$mirror" >"$work/log" 2>&1 || fail "$(tail "$work/log")"
buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$base"
buildah commit --quiet "$base" localhost/runtime >/dev/null
buildah config --env PATH=/host/go/bin:/usr/bin:/bin --env GOMODCACHE=/host/mod --env GOCACHE=/host/cache --env GOPROXY=off "$base"
buildah commit --quiet "$base" localhost/build >/dev/null
sops=$(buildah from scratch)
buildah copy --quiet "$sops" "$(realpath "$(command -v sops)")" /usr/local/bin/sops
buildah commit --quiet "$sops" localhost/sops >/dev/null

echo "== build"
go mod download
buildah build --pull-never --tag localhost/sidecar \
  --build-arg BUILD_IMAGE=localhost/build --build-arg RUNTIME_IMAGE=localhost/runtime \
  --build-arg SOPS_IMAGE=localhost/sops --build-arg VERSION=image-test \
  --volume "$(go env GOROOT):/host/go:ro" --volume "$(go env GOMODCACHE):/host/mod:ro" --volume "$(go env GOCACHE):/host/cache" \
  . >"$work/log" 2>&1 || fail "$(tail -n 30 "$work/log")"

echo "== run"
sidecar=$(buildah from --pull-never localhost/sidecar)
rootfs=$(buildah mount "$sidecar")
# buildah has no read-only root. Without these bits, user 999 can write only to the volumes, which is checked below.
chmod o-w "$rootfs/var/tmp" "$rootfs/run/lock"
mkdir -m 1777 "$work/tmp" "$work/cache"
mkdir -p "$work/tmp/_cmp_server/request" "$work/ssh"
cp -R testdata/examples/. "$work/tmp/_cmp_server/request"
mkdir -p "$work/sops" "$work/tmp/_cmp_server/request/encrypted"
age-keygen 2>/dev/null >"$work/sops/keys.txt"
echo '{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: open-sesame}}' >"$work/secret.yaml"
sops encrypt --age "$(age-keygen -y "$work/sops/keys.txt")" "$work/secret.yaml" \
  >"$work/tmp/_cmp_server/request/encrypted/secret.yaml"
chown -R 999:999 "$work/tmp/_cmp_server"
ssh_host="git.example.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
echo "$ssh_host" >"$work/ssh/ssh_known_hosts"

inside() {
  buildah run --volume "$work/tmp:/tmp" --volume "$work/cache:/var/cache/cmp" --volume "$work/ssh:/app/config/ssh:ro" \
    --volume "$work/sops:/sops:ro" --env CMP_CACHE_DIR=/var/cache/cmp --env CMP_OFFLINE=true "$sidecar" -- /usr/bin/tini -s -- "$@"
}
expect() {
  local pattern=$1 output
  shift
  output=$(inside "$@") || fail "$* failed"
  # shellcheck disable=SC2053 # a pattern on purpose
  [[ $output == $pattern ]] || fail "$* printed '$output', expected '$pattern'"
  echo "ok: $*"
}

plugin=/usr/local/bin/argocd-cmp-ytt
expect 999 id -u
expect "" find / '(' -path /proc -o -path /sys -o -path /dev -o -path /tmp -o -path /var/cache/cmp -o ! -readable ')' -prune \
  -o -writable ! -type l -print
expect "*not a dynamic executable*" sh -c "ldd $plugin 2>&1 || true"
expect "*image-test*" $plugin version
expect "*$plugin*" cat /home/argocd/cmp-server/config/plugin.yaml
expect "*$plugin*" cat /home/argocd/cmp-server/name-only/plugin.yaml
expect "*BEGIN CERTIFICATE*" head -n 1 /etc/ssl/certs/ca-certificates.crt
expect "git version *" git --version
expect "*user argocd*" ssh -T -G git.example.com
expect "*$ssh_host" ssh-keygen -F git.example.com -f /etc/ssh/ssh_known_hosts

for example in cluster-chart sync-plugins/sites/lab ytt-app; do
  as_argocd=(env --chdir "/tmp/_cmp_server/request/$example" ARGOCD_APP_NAME=demo ARGOCD_APP_NAMESPACE=demo ARGOCD_APP_PARAMETERS=null)
  expect "?*" "${as_argocd[@]}" $plugin-discover
  expect "*apiVersion: *" "${as_argocd[@]}" $plugin generate
done

encrypted=/tmp/_cmp_server/request/encrypted
expect "*password: open-sesame*" env SOPS_AGE_KEY_FILE=/sops/keys.txt $plugin generate $encrypted
expect "*secret.yaml: cannot decrypt*no key was found*" sh -c "! $plugin generate $encrypted 2>&1"
echo "image-test: passed"
