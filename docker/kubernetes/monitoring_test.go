package kubernetes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"match2/integration/rig"
)

// writeRules returns the path of a new Prometheus rule file.
func writeRules(t *testing.T, groups []any) string {
	t.Helper()
	content, err := yaml.Marshal(rig.JSON{"groups": groups})
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "rules.yaml")
	require.NoError(t, os.WriteFile(file, content, 0o600))
	return file
}

func TestEachAlertFiresOnItsFaultAlone(t *testing.T) {
	requireTools(t)
	rules := writeRules(t, parse(t, read(t, "monitoring.yaml"))["PrometheusRule/match2"].Spec.Groups)
	run(t, "", "promtool", "check", "rules", rules)
	require.NoError(t, os.CopyFS(filepath.Dir(rules), os.DirFS("testdata")))
	run(t, "", "promtool", "test", "rules", filepath.Join(filepath.Dir(rules), "alerts.yaml"))
}

func TestTheDashboardsQueriesParse(t *testing.T) {
	requireTools(t)
	dashboard := rig.Decode[struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}](t, strings.ReplaceAll(read(t, "dashboard.json"), "$__rate_interval", "5m"))
	var rules []rig.JSON
	for i, panel := range dashboard.Panels {
		rules = append(rules, rig.JSON{"record": fmt.Sprint("panel", i), "expr": panel.Targets[0].Expr})
	}
	require.NotEmpty(t, rules)
	run(t, "", "promtool", "check", "rules", writeRules(t, []any{rig.JSON{"name": "dashboard", "rules": rules}}))
}

func TestMonitoringNamesWhatExists(t *testing.T) {
	// The manual's table of metrics is generated from the code.
	manual := read(t, "../../docs/deploying.md")
	for _, file := range []string{"monitoring.yaml", "dashboard.json"} {
		names := regexp.MustCompile(`match2_\w+`).FindAllString(read(t, file), -1)
		require.NotEmpty(t, names)
		for _, name := range names {
			assert.True(t, strings.Contains(manual, "| `"+strings.TrimSuffix(name, "_bucket")+"` |"), name)
		}
	}
	selector := parse(t, read(t, "monitoring.yaml"))["ServiceMonitor/match2"].Spec.Selector.MatchLabels
	assert.Equal(t, parse(t, read(t, "scorer.yaml"))["Service/match2-replicas"].Metadata.Labels, selector)
}
