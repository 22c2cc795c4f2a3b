// Package program finds the running program, and so the files that were installed with it.
package program

import (
	"os"
	"path/filepath"
)

// Path returns the program's own file, and not a link that it was started through.
func Path() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Beside returns the path of a file in the program's folder.
func Beside(name string) (string, error) {
	path, err := Path()
	return filepath.Join(filepath.Dir(path), name), err
}
