#!/bin/sh
# Unpacks Debian 12's OpenStack (Zed) into bin/openstack, for test/openstack. It installs nothing: apt downloads the
# packages that this system lacks, and they are unpacked into one folder. Run `apt-get update` first.
set -eu

root="$(cd "$(dirname "$0")/.." && pwd)/bin/openstack"
[ -d "$root" ] && exit 0

work="$root.partial"
rm -rf "$work"
mkdir -p "$work/archives/partial" "$work/root"
options="--quiet --yes --no-install-recommends -o Debug::NoLocking=1 -o Dir::Cache::archives=$work/archives"

# shellcheck disable=SC2086 # The options are several words.
apt-get $options --download-only install \
  python3-keystone python3-glance python3-nova python3-placement python3-neutron python3-cinder
# These hold each service's api-paste.ini. What they depend on only sets up a system.
(cd "$work/archives" && apt-get --quiet download glance-common nova-common neutron-common cinder-common)

for archive in "$work"/archives/*.deb; do
  dpkg --extract "$archive" "$work/root"
done
mv "$work/root" "$root"
rm -rf "$work"
