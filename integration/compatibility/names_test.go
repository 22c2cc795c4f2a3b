// Package compatibility_test holds what the first release offered, and allows any addition.
package compatibility_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

func TestMain(m *testing.M) { rig.Main(m) }

func released(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(content)
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

// Each line is a program, its command, and the flags, choices and variables in that command's help.
func TestCommandsFlagsAndVariables(t *testing.T) {
	for _, line := range lines(released(t, "commands.txt")) {
		words := strings.Fields(line)
		t.Run(filepath.Base(words[0])+" "+words[1], func(t *testing.T) {
			if words[0] != rig.Match2Binary {
				testenv.Slow(t) // The trainer imports PyTorch.
			}
			command := exec.CommandContext(t.Context(), testenv.Built(t, words[0]), words[1], "--help")
			help := rig.Run(t, command).OK(t).Stdout
			for _, word := range words[2:] {
				pattern := `[\s\[{,$(]` + word + `[^\w-]`
				if words[0] == rig.Match2Binary && word[0] == '-' {
					pattern = `(?m)^ +(-\w, )?` + word + `[, ]` // in the list of flags, not in an example
				}
				assert.True(t, regexp.MustCompile(pattern).MatchString(help), "it has lost %s", word)
			}
		})
	}
}
