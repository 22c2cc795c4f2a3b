package config

import (
	"os"
	"path/filepath"
)

// ProgramPath returns the program's own file, and not a link that it was started through.
func ProgramPath() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// BesideProgram returns the path of a file in the program's folder.
func BesideProgram(name string) (string, error) {
	path, err := ProgramPath()
	return filepath.Join(filepath.Dir(path), name), err
}
