// Package docker_test runs the images as the compose files describe them.
package docker_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

var modes = []string{"in-process", "remote", "stock"}

type service struct {
	Extends     struct{ File, Service string }
	Image       string
	Command     []string
	Environment map[string]string
	Volumes     []string
	Ports       []string
	ReadOnly    bool           `yaml:"read_only"`
	DependsOn   map[string]any `yaml:"depends_on"`
	StopGrace   time.Duration  `yaml:"stop_grace_period"`
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(content)
}

// services reads a compose file, with apiKey for its one variable. Each service is laid over the one that it extends.
func services(t *testing.T, file string) map[string]service {
	t.Helper()
	var compose struct{ Services map[string]yaml.Node }
	text := os.Expand(read(t, file), func(reference string) string {
		require.Regexp(t, "^MATCH2_API_KEY(:|$)", reference)
		return apiKey
	})
	require.NoError(t, yaml.Unmarshal([]byte(text), &compose))
	all := map[string]service{}
	for name, node := range compose.Services {
		var s service
		require.NoError(t, node.Decode(&s))
		if s.Extends.File != "" {
			s = services(t, s.Extends.File)[s.Extends.Service]
			require.NoError(t, node.Decode(&s))
		}
		all[name] = s
	}
	return all
}

func TestNothingReportsHomeOrIsPublishedBeyondLoopback(t *testing.T) {
	for _, mode := range modes {
		for name, s := range services(t, "compose."+mode+".yaml") {
			assert.Equal(t, "true", s.Environment["DISABLE_TELEMETRY"], "%s in %s", name, mode)
			for _, port := range s.Ports {
				assert.True(t, strings.HasPrefix(port, "127.0.0.1:"), "%s in %s", port, mode)
			}
		}
	}
}

func TestVersionsFollowGoMod(t *testing.T) {
	goMod := read(t, "../go.mod")
	_, release, _ := strings.Cut(services(t, "compose.stock.yaml")["weaviate"].Image, ":")
	assert.Contains(t, goMod, "github.com/weaviate/weaviate v"+release+"\n")
	version := regexp.MustCompile(`golang:([\d.]+)`).FindStringSubmatch(read(t, "Dockerfile"))
	require.NotEmpty(t, version)
	assert.Contains(t, goMod, "\ngo "+version[1])
}
