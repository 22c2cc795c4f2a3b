//go:build !linux && !darwin

package store

import (
	"errors"
	"os"
)

func lockFile(*os.File) error { return errors.New("it needs Linux or macOS") }

func diskSpace(*os.File) (total, free int64, known bool) { return 0, 0, false }

func dropPages(uintptr, int) {}
