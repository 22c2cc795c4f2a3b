//go:build !linux

package localnode

import "syscall"

func diesWithParent() *syscall.SysProcAttr { return nil }
