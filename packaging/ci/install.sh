#!/usr/bin/env bash
# Installs what resolve.sh chose, from the cache if that has it, and prints the program's path.
source "$(dirname "$0")/common.sh"
mkdir -p "$GATE_HOME/program"

if [[ -f $GATE_HOME/release ]]; then
  read -r checksum url <"$GATE_HOME/release"
  archive=$GATE_HOME/program/${url##*/}
  is_intact() { [[ -f $archive && $(digest <"$archive") == "$checksum" ]]; }
  if ! is_intact; then
    http --fail --location --retry 2 --output "$archive" --url "$url"
    is_intact || fail "$url does not have the checksum that its release lists"
  fi
  tar -xzf "$archive" -C "$GATE_HOME" cmp
else
  built=$GATE_HOME/program/$(digest_tree "$here/../..")
  if [[ ! -x $built ]]; then
    echo 'cmp: this ref has no release, so it is built. Name a release to save these minutes.' >&2
    CGO_ENABLED=0 go build -C "$here/../.." -buildvcs=false -ldflags '-s -w' -o "$built" ./cmd/cmp
  fi
  cp "$built" "$GATE_HOME/cmp"
fi
echo "cmp=$GATE_HOME/cmp"
