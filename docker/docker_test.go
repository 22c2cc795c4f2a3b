// Package docker_test checks what can be checked of these files without a container engine.
package docker_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"match2/internal/cli"
	"match2/internal/config"
)

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(content)
}

// files returns the text of the Dockerfile and of every YAML file, by name.
func files(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{"Dockerfile": read(t, "Dockerfile")}
	for _, pattern := range []string{"*.yaml", "kubernetes/*.yaml"} {
		names, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, name := range names {
			texts[name] = read(t, name)
		}
	}
	return texts
}

// named returns what the pattern's first group matches in all files, and fails if that is nothing.
func named(t *testing.T, pattern string) (names []string) {
	t.Helper()
	for _, text := range files(t) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
	}
	require.NotEmpty(t, names, pattern)
	return names
}

func weaviateModule(t *testing.T, field string) string {
	t.Helper()
	printed, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{."+field+"}}", "github.com/weaviate/weaviate").Output()
	require.NoError(t, err)
	return strings.TrimSpace(string(printed))
}

// weaviateSource returns the Go files in which Weaviate reads its variables and flags.
func weaviateSource(t *testing.T) string {
	t.Helper()
	module := os.DirFS(weaviateModule(t, "Dir"))
	var source strings.Builder
	for _, pattern := range []string{"usecases/config/*.go", "adapters/handlers/rest/server.go", "modules/*-transformers/module.go"} {
		names, err := fs.Glob(module, pattern)
		require.NoError(t, err)
		for _, name := range names {
			content, err := fs.ReadFile(module, name)
			require.NoError(t, err)
			source.Write(content)
		}
	}
	return source.String()
}

func TestYAMLParses(t *testing.T) {
	for name, text := range files(t) {
		for decoder := yaml.NewDecoder(strings.NewReader(text)); name != "Dockerfile"; {
			var document map[string]any
			err := decoder.Decode(&document)
			if errors.Is(err, io.EOF) {
				break
			}
			require.NoError(t, err, name)
			require.NotEmpty(t, document, name)
		}
	}
}

func TestVariablesExist(t *testing.T) {
	weaviate := weaviateSource(t)
	for _, name := range named(t, `\b([A-Z][A-Z0-9]+(?:_[A-Z0-9]+)+)\b`) {
		switch {
		case strings.HasPrefix(name, "MATCH2_"):
			require.Contains(t, config.Help(), " "+name+" ")
		case strings.HasSuffix(name, "_IMAGE") || name == "FETCH_TARGET":
			require.Contains(t, read(t, "Dockerfile"), "ARG "+name+"=")
		case strings.HasPrefix(name, "ORT_"):
			require.Contains(t, read(t, "../Makefile"), "export "+name+" ")
		default:
			require.True(t, strings.Contains(weaviate, `"`+name+`"`), "Weaviate does not read %s", name)
		}
	}
}

func TestFlagsExist(t *testing.T) {
	unquote := strings.NewReplacer(`"`, "", ",", "")
	for _, arguments := range named(t, `\[("?serve\b.*)\]`) {
		var output bytes.Buffer
		// An unknown flag is refused before the help is shown.
		code := cli.Run(t.Context(), append(strings.Fields(unquote.Replace(arguments)), "--help"), nil, &output, &output)
		require.Zero(t, code, output.String())
	}
	weaviate := weaviateSource(t)
	for _, arguments := range named(t, `\[("?--host\b.*)\]`) {
		for word := range strings.FieldsSeq(unquote.Replace(arguments)) {
			if flag, isFlag := strings.CutPrefix(word, "--"); isFlag {
				require.True(t, strings.Contains(weaviate, `long:"`+flag+`"`), "Weaviate has no flag %s", word)
			}
		}
	}
}

func TestTargetsExist(t *testing.T) {
	for _, targets := range slices.Concat(named(t, `(?m)^RUN .* make ([^$\n]+)`), named(t, `FETCH_TARGET[=:] ?(\S+)`), named(t, `COPY --from=\S+ /src/(bin/\S+)`)) {
		for target := range strings.FieldsSeq(targets) {
			if variable, _, isVariable := strings.Cut(target, "="); isVariable {
				require.Contains(t, read(t, "../Makefile"), "$("+variable+")")
			} else {
				require.Contains(t, read(t, "../Makefile"), "\n"+target+":")
			}
		}
	}
	for _, stage := range named(t, `(?:target: |--target |--from=)([\w-]+)`) {
		require.Contains(t, read(t, "Dockerfile"), " AS "+stage+"\n")
	}
}

func TestEveryScorerKeepsItsStoreOnAVolume(t *testing.T) {
	const folder = "/var/lib/match2"
	require.Equal(t, []string{"/var/lib/weaviate/match2.store", folder}, named(t, `ENV MATCH2_STORE=(\S+)`))
	require.Contains(t, read(t, "kubernetes/scorer.yaml"), "mountPath: "+folder+"}")
	for _, name := range []string{"compose.remote.yaml", "compose.stock.yaml"} {
		var compose struct {
			Services map[string]struct {
				Extends struct{ Service string }
				Volumes []string
			}
			Volumes map[string]any
		}
		require.NoError(t, yaml.Unmarshal([]byte(read(t, name)), &compose))
		for service, definition := range compose.Services {
			if definition.Extends.Service == "scorer" {
				require.Equal(t, []string{service + "-store:" + folder}, definition.Volumes)
				require.Contains(t, compose.Volumes, service+"-store")
			}
		}
	}
}

func TestEveryImageHasTheLicencesOfWhatItCopies(t *testing.T) {
	copied := regexp.MustCompile(`COPY --from=(\S+) /(?:src/bin|opt)/`)
	for stage := range strings.SplitSeq(read(t, "Dockerfile"), "\nFROM ") {
		for _, match := range copied.FindAllStringSubmatch(stage, -1) {
			require.Contains(t, stage, "COPY --from="+match[1]+" /src/.build/licences ")
			require.Regexp(t, " AS "+match[1]+`\n(.+\n)*RUN .* licences `, read(t, "Dockerfile"))
		}
	}
	require.Contains(t, read(t, "../Makefile"), "-o .build/licences ")
}

func TestALeavingScorerPausesAndThenHasTimeToDrain(t *testing.T) {
	seconds := func(pattern string) int {
		number, err := strconv.Atoi(named(t, pattern)[0])
		require.NoError(t, err)
		return number
	}
	const drain = 25
	require.Greater(t, seconds(`terminationGracePeriodSeconds: (\d+)`), seconds(`preStop:\s+exec: {command: \[sleep, "(\d+)"`)+drain)
}

func TestVersionsFollowGoMod(t *testing.T) {
	for _, version := range named(t, `semitechnologies/weaviate:(\S+)`) {
		require.Equal(t, weaviateModule(t, "Version"), "v"+version)
	}
	for _, version := range named(t, `golang:([\d.]+)`) {
		require.Contains(t, read(t, "../go.mod"), "\ngo "+version)
	}
}

func TestNothingReportsHomeOrListensInPublic(t *testing.T) {
	silent := regexp.MustCompile(`\bDISABLE_TELEMETRY(=|: |, value: )"?true`)
	for name, text := range files(t) {
		if !strings.HasPrefix(name, "compose.") {
			require.Regexp(t, silent, text, name)
			continue
		}
		var compose struct {
			Services map[string]struct{ Extends struct{ File string } }
		}
		require.NoError(t, yaml.Unmarshal([]byte(text), &compose))
		for service, definition := range compose.Services {
			require.Equal(t, "services.yaml", definition.Extends.File, "%s in %s", service, name)
		}
	}
	for _, port := range named(t, `(?m)^ +- "?([\d.:]+:\d+)"?$`) {
		require.True(t, strings.HasPrefix(port, "127.0.0.1:"), port)
	}
}
