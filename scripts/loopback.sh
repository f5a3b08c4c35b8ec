#!/bin/sh
# Runs a command in a network namespace that has only loopback, and in a process namespace that ends with it.
set -eu

# The request is SIOCSIFFLAGS, and the flags are IFF_UP and IFF_RUNNING.
raise='import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 0x41))
os.execvp(sys.argv[1], sys.argv[1:])'
exec unshare --map-root-user --net --pid --mount-proc --kill-child /usr/bin/python3 -c "$raise" "$@"
