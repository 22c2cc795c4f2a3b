package bundle

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"match2/internal/config"
)

// RuntimeVersion is the release of ONNX Runtime that match2 fetch installs.
const RuntimeVersion = "1.32.0"

const linuxLibrary = "libonnxruntime.so." + RuntimeVersion

// Runtime is what Match² takes from one of Microsoft's wheels.
type Runtime struct {
	Package  string
	Platform string // the wheel's tag
	Files    map[string]File

	// ShippedIn is its folder beside the programs.
	ShippedIn string

	library, folder, fetchCommand string
}

func cpuBuild(platform, library string, pin File) Runtime {
	return Runtime{"onnxruntime", platform, map[string]File{library: pin}, ".", library, "runtime", "match2 fetch"}
}

var builds = map[string]Runtime{
	"linux/amd64": cpuBuild("manylinux_2_28_x86_64", linuxLibrary,
		File{SHA256: "6c1585d1bbf45b0712ea4a21b705c5fcb4ba04ff2e30f1fbf81a49faf658638f", Size: 34824680}),
	"linux/arm64": cpuBuild("manylinux_2_28_aarch64", linuxLibrary,
		File{SHA256: "49852228a93995158b2a813d4df487d47a1b76b0eaa894507ef49e91b6d7954a", Size: 27165936}),
	"darwin/arm64": cpuBuild("macosx_14_0_arm64", "libonnxruntime."+RuntimeVersion+".dylib",
		File{SHA256: "fa585fabbea65b823b9a8f7e27d46aee3989d1be7e36b528203d3a1fd613aae7", Size: 35272344}),
	"linux/amd64 with CUDA": {"onnxruntime-gpu", "manylinux_2_28_x86_64", map[string]File{
		linuxLibrary: {
			SHA256: "61fa9201253ff6365ffc7a32e3f2a7ff1b26eefa39c57f0896b39c41b87f9b10", Size: 34849256,
		},
		"libonnxruntime_providers_cuda.so": {
			SHA256: "153af023ac7d5d8213a315fbdb0b14f9c3ef56f121b5890387bfad8bbbea9644", Size: 281659872,
		},
		"libonnxruntime_providers_shared.so": {
			SHA256: "8ef51f6bf2c621fc129f625b22241fa6f9a5870bc08eaf2fdd279169ec40d09a", Size: 14632,
		},
	}, "cuda", linuxLibrary, "runtime-cuda", "match2 fetch --cuda"},
}

// Notices returns the files that must go with any copy of the library. They are the same on all platforms.
func (b Runtime) Notices() Runtime {
	b.folder, b.ShippedIn = "runtime-notices", "licenses/onnxruntime@"+RuntimeVersion
	b.Files = map[string]File{
		"LICENSE": {SHA256: "2f07c72751aed99790b8a4869cf2311df85a860b22ded05fa22803587a48922c", Size: 1073},
		"ThirdPartyNotices.txt": {
			SHA256: "d8696258afcf9df7827a5e01d6b6d55ee9b461b4e82020f5f48242deb9cc2270", Size: 334795,
		},
	}
	return b
}

// RuntimeForThisPlatform returns the build that this program can load. The one for CUDA runs on the CPU too.
func RuntimeForThisPlatform(cuda bool) (Runtime, error) {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	if path, err := config.ProgramPath(); err == nil && linksMusl(path) {
		platform += " with musl"
	}
	return forPlatform(platform, cuda)
}

// linksMusl knows a program that was built on Alpine, which cannot load Microsoft's libraries for glibc.
func linksMusl(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	section := file.Section(".interp")
	if section == nil {
		return false
	}
	loader, _ := section.Data()
	return strings.Contains(string(loader), "ld-musl")
}

func forPlatform(platform string, cuda bool) (Runtime, error) {
	if cuda {
		platform += " with CUDA"
	}
	build, known := builds[platform]
	if !known {
		return Runtime{}, fmt.Errorf("there is no ONNX Runtime build for %s, only for %s; "+
			"set MATCH2_ONNXRUNTIME to a library of your own",
			platform, strings.Join(slices.Sorted(maps.Keys(builds)), ", "))
	}
	return build, nil
}

// Folder is where the fetched files are kept.
func (b Runtime) Folder(home Home) string { return filepath.Join(string(home), b.folder) }

// Shipped returns the library that make dist and make install put beside the programs, if it is there and whole.
func (b Runtime) Shipped() (path string, found bool) {
	folder, err := config.BesideProgram(b.ShippedIn)
	if err == nil {
		path, err = b.libraryIn(folder)
	}
	return path, err == nil
}

// libraryIn checks the files first, because loading a truncated library kills the process.
func (b Runtime) libraryIn(folder string) (string, error) {
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		path := filepath.Join(folder, name)
		err := b.Files[name].Verify(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = errors.New("missing")
		}
		if err != nil {
			return "", fmt.Errorf("the ONNX Runtime library %s is %w; run `%s` with the same MATCH2_HOME",
				path, err, b.fetchCommand)
		}
	}
	return filepath.Join(folder, b.library), nil
}

// LocateRuntime returns the library to load: the user's own, else the shipped one, else the fetched one.
func LocateRuntime(home Home, own string, cuda bool) (string, error) {
	if own != "" {
		if err := checkWhole(own); err != nil {
			return "", fmt.Errorf("MATCH2_ONNXRUNTIME names %s: %w; correct it, or unset it and run `match2 fetch`",
				own, err)
		}
		return own, nil
	}
	build, err := RuntimeForThisPlatform(cuda)
	if err != nil {
		return "", err
	}
	if path, found := build.Shipped(); found {
		return path, nil
	}
	return build.libraryIn(build.Folder(home))
}

func checkWhole(path string) error {
	if _, err := os.Stat(path); err != nil || runtime.GOOS != "linux" {
		return err
	}
	// The section table is at the end of the file, so a truncated library fails to open.
	library, err := elf.Open(path)
	if err != nil {
		return fmt.Errorf("it is not a whole shared library (%w)", err)
	}
	return library.Close()
}
