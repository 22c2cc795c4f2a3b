package localnode

import "syscall"

// diesWithParent leaves no server behind when a test or the demo is killed.
func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
