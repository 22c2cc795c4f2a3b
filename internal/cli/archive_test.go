package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

func runWithInput(t *testing.T, stdin string, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, messages strings.Builder
	code = Run(t.Context(), args, strings.NewReader(stdin), &out, &messages)
	return code, out.String(), messages.String()
}

func TestDryRunPrintsRecordsAndReportsBadRows(t *testing.T) {
	t.Setenv(urlVariable, "not needed")
	code, stdout, stderr := runWithInput(t, "Nr^Frage^Antwort\n007^Wie?^<p>So &amp; so.</p>\n8^^x\n9^Wo?^\n", "import",
		"-", "--dry-run",
		"--delimiter", "^", "--id-column", "nr", "--question-column", "frage", "--answer-column", "antwort",
		"--id-prefix", "de:")
	assert.Equal(t, exitPartial, code)
	assert.Equal(t, `{"id":"de:007","question":"Wie?","answer":"So & so."}`+"\n"+
		`{"id":"de:9","question":"Wo?","answer":""}`+"\n", stdout)
	assert.Contains(t, stderr, "skipped: standard input: line 3: it has no question")
}

func TestArchiveCommandsRefuseWrongFlagsBeforeConnecting(t *testing.T) {
	t.Setenv(urlVariable, "no address")
	for line, message := range map[string]string{
		"import":                             "accepts 1 arg",
		"import - --delimiter ab":            "--delimiter",
		"import - --encoding klingon":        "unknown encoding",
		"import - --html maybe":              "give one of auto, always, never",
		"import - --collection a-b":          "not a collection's name",
		"import -":                           "URL must look like",
		"search":                             "either a question or --id",
		"search why --limit 0":               "--limit",
		"search why --min-score NaN":         "from 0 to 1",
		"search why --no-rerank --model any": "no-rerank",
		"dedupe --candidates 0":              "--candidates",
		"dedupe --parallel 0":                "--parallel",
		"dedupe --output .":                  "not a file",
		"dedupe --output pairs.xlsx":         "name a .csv file",
	} {
		code, stdout, stderr := runWithInput(t, "", strings.Fields(line)...)
		assert.Equal(t, exitUsage, code, line)
		assert.Empty(t, stdout, line)
		assert.Contains(t, stderr, message, line)
	}
}

func TestArchiveCommandsHaveHelpThatKeepsTheKeySecret(t *testing.T) {
	t.Setenv(apiKeyVariable, "secret-key")
	for _, command := range []*cobra.Command{
		newImportCommand(), newSearchCommand(), newDedupeCommand(), newApplyCommand(),
	} {
		code, help, _ := runWithInput(t, "", command.Name(), "--help")
		assert.Equal(t, exitOK, code)
		for _, part := range []string{"Examples:\n  match2 " + command.Name(), "Exit codes:", "--url", "--api-key",
			"--collection", "--tenant"} {
			assert.Contains(t, help, part)
		}
		assert.NotContains(t, help, "secret-key")
	}
	_, completions, _ := runWithInput(t, "", "__complete", "dedupe", "--format", "")
	assert.Contains(t, completions, "jsonl\ncsv\n")
}
