// Package kubernetes_test renders and validates these files with the real tools. It needs no cluster.
package kubernetes_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"match2/integration/rig"
	"match2/internal/cli"
)

const secretValue = "0123abcd"

// object has the fields of Kubernetes objects that the tests read.
type object struct {
	Kind     string
	Metadata struct {
		Name   string
		Labels map[string]string
	}
	Spec struct {
		Type        string
		ClusterIP   string `yaml:"clusterIP"`
		Replicas    int
		ServiceName string `yaml:"serviceName"`
		Selector    struct {
			MatchLabels map[string]string `yaml:"matchLabels"`
		}
		Template struct {
			Spec struct {
				Grace      int `yaml:"terminationGracePeriodSeconds"`
				Containers []container
			}
		}
		Groups []any
	}
}

type container struct {
	Image         string
	Command, Args []string
	Env           []struct {
		Name, Value string
		ValueFrom   any `yaml:"valueFrom"`
	}
	Lifecycle struct {
		PreStop struct{ Exec struct{ Command []string } } `yaml:"preStop"`
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(content)
}

// parse returns the objects by "Kind/name".
func parse(t *testing.T, manifests string) map[string]object {
	t.Helper()
	objects := map[string]object{}
	for decoder := yaml.NewDecoder(strings.NewReader(manifests)); ; {
		var o object
		err := decoder.Decode(&o)
		if errors.Is(err, io.EOF) {
			return objects
		}
		require.NoError(t, err)
		objects[o.Kind+"/"+o.Metadata.Name] = o
	}
}

// requireTools skips the test unless make test-kubernetes runs it.
func requireTools(t *testing.T) {
	t.Helper()
	if os.Getenv("MATCH2_TEST_CHART") == "" {
		t.Skip("needs helm, kubeconform and promtool; make test-kubernetes runs it")
	}
}

func run(t *testing.T, input, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdin = strings.NewReader(input)
	return rig.Run(t, command).OK(t).Stdout
}

func validate(t *testing.T, manifests string) {
	t.Helper()
	args := []string{"-strict", "-summary"}
	for location := range strings.FieldsSeq(os.Getenv("MATCH2_TEST_SCHEMAS")) {
		args = append(args, "-schema-location", location)
	}
	assert.Regexp(t, `Valid: [1-9]\d*, Invalid: 0, Errors: 0, Skipped: 0`, run(t, manifests, "kubeconform", args...))
}

// start runs a container's command as the kubelet does. In Weaviate's place is a script that prints what it is given.
func start(t *testing.T, c container) (lines []string) {
	t.Helper()
	program := filepath.Join(t.TempDir(), "weaviate")
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\nenv\necho \"$@\"\n"), 0o700))
	var env, references []string
	expand := func(text string) string { return strings.NewReplacer(references...).Replace(text) }
	for _, variable := range c.Env {
		value := expand(variable.Value)
		if variable.ValueFrom != nil {
			value = secretValue
		}
		env, references = append(env, variable.Name+"="+value), append(references, "$("+variable.Name+")", value)
	}
	var words []string
	for _, word := range append(c.Command, c.Args...) {
		words = append(words, strings.ReplaceAll(expand(word), "/bin/weaviate", program))
	}
	command := exec.CommandContext(t.Context(), words[0], words[1:]...)
	command.Env = env
	return strings.Split(strings.TrimSpace(rig.Run(t, command).OK(t).Stdout), "\n")
}

func TestEachValuesFileGivesWeaviateItsReranker(t *testing.T) {
	requireTools(t)
	scorer := parse(t, read(t, "scorer.yaml"))
	set := scorer["StatefulSet/match2"].Spec
	require.Equal(t, "None", scorer["Service/"+set.ServiceName].Spec.ClusterIP, "only a headless service names pods")
	require.Contains(t, scorer, "Service/match2")
	var replicas []string
	for i := range set.Replicas {
		replicas = append(replicas, fmt.Sprintf("http://match2-%d.%s:8090", i, set.ServiceName))
	}
	modes := map[string]struct {
		image, module string
		env           []string
	}{
		"values.in-process.yaml": {"/match2-weaviate:local", "reranker-match2", nil},
		"values.remote.yaml": {"/match2-weaviate-remote:local", "reranker-match2",
			[]string{"MATCH2_URL=" + strings.Join(replicas, ","), "MATCH2_API_KEY=" + secretValue}},
		"values.stock.yaml": {"/semitechnologies/weaviate:", "reranker-transformers",
			[]string{"RERANKER_INFERENCE_API=http://weaviate:" + secretValue + "@match2:8090"}},
	}
	files, err := filepath.Glob("values.*.yaml")
	require.NoError(t, err)
	require.Len(t, files, len(modes))
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			render := func(flags ...string) string {
				chart := strings.Fields(os.Getenv("MATCH2_TEST_CHART"))
				return run(t, "", "helm", slices.Concat([]string{"template", "weaviate", "-f", file}, chart, flags)...)
			}
			weaviateIn := func(manifests string) container {
				return parse(t, manifests)["StatefulSet/weaviate"].Spec.Template.Spec.Containers[0]
			}
			mode, manifests := modes[file], render()
			validate(t, manifests)
			for name, o := range parse(t, manifests) {
				assert.NotEqual(t, "Deployment", o.Kind, "the chart must not deploy a model of its own: %s", name)
				assert.Contains(t, []string{"", "ClusterIP"}, o.Spec.Type, name)
			}
			weaviate := weaviateIn(manifests)
			assert.Contains(t, weaviate.Image, mode.image)
			assert.Subset(t, start(t, weaviate), append(mode.env,
				"ENABLE_MODULES="+mode.module, "DISABLE_TELEMETRY=true", strings.Join(weaviate.Args, " ")))

			monitored := render("--set", "modules.text2vec-ollama.enabled=true",
				"--set", "env.PROMETHEUS_MONITORING_ENABLED=true,serviceMonitor.enabled=true")
			assert.Contains(t, start(t, weaviateIn(monitored)), "ENABLE_MODULES="+mode.module+",text2vec-ollama")
			assert.Contains(t, parse(t, monitored), "ServiceMonitor/weaviate")
		})
	}
}

func TestOurManifestsAreValid(t *testing.T) {
	requireTools(t)
	validate(t, read(t, "scorer.yaml"))
	validate(t, read(t, "monitoring.yaml"))
}

func TestTheScorerTakesItsArgumentsAndHasTimeToDrain(t *testing.T) {
	pod := parse(t, read(t, "scorer.yaml"))["StatefulSet/match2"].Spec.Template.Spec
	var output strings.Builder
	// An unknown flag is refused before the help is shown.
	code := cli.Run(t.Context(), append(pod.Containers[0].Args, "--help"), nil, &output, &output)
	require.Zero(t, code, output.String())
	for _, variable := range pod.Containers[0].Env {
		if strings.HasPrefix(variable.Name, "MATCH2_") {
			assert.Regexp(t, `\b`+variable.Name+`\b`, output.String())
		}
	}
	const drain = 25
	pause, err := strconv.Atoi(pod.Containers[0].Lifecycle.PreStop.Exec.Command[1])
	require.NoError(t, err)
	assert.Greater(t, pod.Grace, pause+drain)
}
