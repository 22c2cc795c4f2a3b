//go:build linux || darwin

package store

import (
	"errors"
	"os"
	"syscall"
)

// lockFile holds until the file is closed or the process ends, however it ends.
func lockFile(file *os.File) error {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return errLocked
	}
	return err
}

func diskSpace(file *os.File) (total, free int64, known bool) {
	var disk syscall.Statfs_t
	if syscall.Fstatfs(int(file.Fd()), &disk) != nil || disk.Blocks == 0 {
		return 0, 0, false
	}
	return int64(disk.Blocks * uint64(disk.Bsize)), int64(disk.Bavail * uint64(disk.Bsize)), true
}

// dropPages takes a file's mapping out of resident memory. The pages stay in the kernel's cache.
func dropPages(address uintptr, length int) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, address, uintptr(length), syscall.MADV_DONTNEED) // only advice
}
