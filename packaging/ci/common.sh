# shellcheck shell=bash
# What all scripts of this directory begin with. They keep their files in GATE_HOME:
#   program/  the archive of a release, or a build; cached
#   charts/   the chart cache; cached
#   release   the URL and the checksum of the archive, from resolve.sh
#   cmp       the program, from install.sh
#   plan.md   the comment, from gate.sh
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export here marker='<!-- cmp plan -->'

# Alpine has only the first, and macOS may have only the second.
sha256=(sha256sum)
command -v sha256sum >/dev/null || sha256=(shasum --algorithm 256)

fail() {
  printf 'cmp: %s\n' "$*" >&2
  exit 2
}

# digest prints the SHA-256 of its input.
digest() { "${sha256[@]}" | cut -d ' ' -f 1; }

# digest_tree prints a digest of the names and contents of the files below a directory.
digest_tree() {
  (cd "$1" && find . -name .git -prune -o -type f -exec "${sha256[@]}" {} +) | LC_ALL=C sort | digest
}

http() { curl --silent --show-error --connect-timeout 20 --max-time 300 "$@"; }
