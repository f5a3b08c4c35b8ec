package fetch

import "syscall"

// dieWithParent asks for SIGTERM, on which git ends the helpers that it started.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGTERM }
