//go:build !cgo || !(linux || darwin)

package store

// SQLite is not linked in, so no store opens.

func isLocked(error) bool  { return false }
func isFull(error) bool    { return false }
func isCorrupt(error) bool { return false }

func spareDiskBytes(string, int) (spare int64, known bool) { return 0, false }
