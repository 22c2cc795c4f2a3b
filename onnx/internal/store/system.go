//go:build cgo && (linux || darwin)

package store

import (
	"errors"
	"syscall"

	"github.com/mattn/go-sqlite3"
)

func codeOf(err error) sqlite3.ErrNo {
	found, _ := errors.AsType[sqlite3.Error](err)
	return found.Code
}

func isLocked(err error) bool { return codeOf(err) == sqlite3.ErrBusy }
func isFull(err error) bool   { return codeOf(err) == sqlite3.ErrFull }

// isCorrupt takes in SQLite's generic error, which our fixed statements get only if the tables are damaged.
func isCorrupt(err error) bool {
	code := codeOf(err)
	return code == sqlite3.ErrCorrupt || code == sqlite3.ErrNotADB || code == sqlite3.ErrError
}

// spareDiskBytes is how much can be written before the folder's disk is that many percent full.
func spareDiskBytes(folder string, percent int) (spare int64, known bool) {
	var disk syscall.Statfs_t
	if syscall.Statfs(folder, &disk) != nil || disk.Blocks == 0 {
		return 0, false
	}
	return int64(spareBlocks(disk.Blocks-disk.Bfree, disk.Bavail, percent) * uint64(disk.Bsize)), true
}
