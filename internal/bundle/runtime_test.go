package bundle

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/config"
)

func TestAnUnsupportedPlatformNamesTheOthersAndTheFix(t *testing.T) {
	_, err := forPlatform("darwin/amd64", false)
	require.ErrorContains(t, err, "for darwin/amd64, only for darwin/arm64, linux/amd64")
	require.ErrorContains(t, err, "set MATCH2_ONNXRUNTIME")
	_, err = forPlatform("linux/arm64", true)
	assert.ErrorContains(t, err, "for linux/arm64 with CUDA")
}

func TestADamagedShippedLibraryIsPassedOver(t *testing.T) {
	build := cpuBuild("", "library", File{SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("whole"))), Size: 5})
	path, err := config.BesideProgram("library")
	require.NoError(t, err)
	t.Cleanup(func() { os.Remove(path) })
	for _, content := range []string{"whole", "WHOLE", "wh"} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		_, found := build.Shipped()
		assert.Equal(t, content == "whole", found, content)
	}
}

func TestAProgramForMuslIsKnownByItsLoader(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("musl is Linux's")
	}
	for loader, expected := range map[string]bool{"/lib/ld-musl-x86_64.so.1": true,
		"/lib64/ld-linux-x86-64.so.2": false} {
		path := filepath.Join(t.TempDir(), "program")
		compiler := exec.CommandContext(t.Context(), "cc", "-x", "c", "-", "-o", path, "-Wl,--dynamic-linker="+loader)
		compiler.Stdin = strings.NewReader("int main(void) { return 0; }")
		require.NoError(t, compiler.Run())
		assert.Equal(t, expected, linksMusl(path), loader)
	}
}
