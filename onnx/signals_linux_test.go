//go:build cgo

package onnx

import (
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSignalHandlersThatALibraryReplacedArePutBack(t *testing.T) {
	// The kernel's struct sigaction, which starts with the handler.
	type action [4]uintptr
	swap := func(next *action) (previous action) {
		const maskBytes = 8
		_, _, errno := syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGTERM),
			uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(&previous)), maskBytes, 0, 0)
		require.Zero(t, errno)
		return previous
	}
	restore := holdSignalHandlers()
	const ignore = 1
	before := swap(&action{ignore})
	restore()
	assert.Equal(t, before[0], swap(&before)[0])
}
