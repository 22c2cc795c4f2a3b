// Package runtimelib knows which ONNX Runtime library Match² runs on, and where it is kept.
package runtimelib

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"match2/internal/bundle"
)

// Version is the release of ONNX Runtime that match2 fetch installs.
const Version = "1.32.0"

// Build is the library inside Microsoft's wheel for one platform.
type Build struct {
	Platform string // the wheel's tag
	Name     string
	bundle.File
}

var builds = map[string]Build{
	"linux/amd64": {"manylinux_2_28_x86_64", "libonnxruntime.so." + Version,
		bundle.File{SHA256: "6c1585d1bbf45b0712ea4a21b705c5fcb4ba04ff2e30f1fbf81a49faf658638f", Size: 34824680}},
	"linux/arm64": {"manylinux_2_28_aarch64", "libonnxruntime.so." + Version,
		bundle.File{SHA256: "49852228a93995158b2a813d4df487d47a1b76b0eaa894507ef49e91b6d7954a", Size: 27165936}},
	"darwin/arm64": {"macosx_14_0_arm64", "libonnxruntime." + Version + ".dylib",
		bundle.File{SHA256: "fa585fabbea65b823b9a8f7e27d46aee3989d1be7e36b528203d3a1fd613aae7", Size: 35272344}},
}

// ForThisPlatform returns the build that this program can load.
func ForThisPlatform() (Build, error) {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	build, known := builds[platform]
	if !known {
		return Build{}, fmt.Errorf("there is no ONNX Runtime build for %s; set MATCH2_ONNXRUNTIME to a library of your own", platform)
	}
	return build, nil
}

// Path is where the build is kept.
func (b Build) Path(home bundle.Home) string { return filepath.Join(string(home), "runtime", b.Name) }

// Locate returns the library to load: the user's own if one is named, else the fetched one.
// It checks the file first, because loading a truncated library kills the process.
func Locate(home bundle.Home, own string) (string, error) {
	if own != "" {
		if err := checkWhole(own); err != nil {
			return "", fmt.Errorf("MATCH2_ONNXRUNTIME names %s: %w; correct it, or unset it and run `match2 fetch`", own, err)
		}
		return own, nil
	}
	build, err := ForThisPlatform()
	if err != nil {
		return "", err
	}
	path := build.Path(home)
	if err = build.Verify(path); errors.Is(err, fs.ErrNotExist) {
		err = errors.New("missing")
	}
	if err != nil {
		return "", fmt.Errorf("the ONNX Runtime library %s is %w; run `match2 fetch` with the same MATCH2_HOME", path, err)
	}
	return path, nil
}

func checkWhole(path string) error {
	if _, err := os.Stat(path); err != nil || runtime.GOOS != "linux" {
		return err
	}
	// The section table lies at the file's end, so a truncated library fails to open.
	library, err := elf.Open(path)
	if err != nil {
		return fmt.Errorf("it is not a whole shared library (%w)", err)
	}
	return library.Close()
}
