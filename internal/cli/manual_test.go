package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/config"
	"match2/schema"
	"match2/tools/testenv"
)

var update = flag.Bool("update", false, "rewrite the manual's generated tables")

var (
	generated     = regexp.MustCompile(`(?s)(<!-- generated: (.*?) -->\n).*?(<!-- end -->)`)
	helpLine      = regexp.MustCompile(`(?m)^  (\S+) +(.*?)(?: \(default: (.*)\))?$`)
	metric        = regexp.MustCompile(`"(match2_\w+)",\s+(?:Help:\s+)?"([^"]+)"`)
	wrappedString = regexp.MustCompile(`" ?\+\s+"`)
	codeWord      = regexp.MustCompile(`\$?MATCH2_\w+|match2 (serve|fetch|apply)`)
)

// A page asks for a table with <!-- generated: NAME --> and <!-- end -->.
func TestTheManualsTablesAreThoseOfTheCode(t *testing.T) {
	pages, _ := filepath.Glob(testenv.Path(t, "docs/*.md"))
	require.NotEmpty(t, pages)
	for _, page := range pages {
		text := readFile(t, page)
		fresh := generated.ReplaceAllStringFunc(text, func(block string) string {
			parts := generated.FindStringSubmatch(block)
			return parts[1] + markdown(tableOf(t, strings.Fields(parts[2]))) + parts[3]
		})
		if *update && fresh != text {
			require.NoError(t, os.WriteFile(page, []byte(fresh), 0o644))
			continue
		}
		assert.Equal(t, fresh, text, "run go test ./internal/cli -run Manual -update")
	}
}

// The settings' meanings are written by hand, so only their names can be checked.
func TestTheManualHasEverySetting(t *testing.T) {
	_, err := schema.SettingsOf(&models.Class{
		ModuleConfig: map[string]any{schema.ModuleName: map[string]any{"unknown": 1}},
	})
	require.ErrorContains(t, err, "the settings are ")
	_, names, _ := strings.Cut(err.Error(), "the settings are ")
	_, table, _ := strings.Cut(readFile(t, testenv.Path(t, "docs/queries.md")), "\n## Settings\n")
	for name := range strings.SplitSeq(names, ", ") {
		assert.Regexp(t, "(?m)^\\| [^|]*`"+name+"`", table)
	}
}

func readFile(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// tableOf returns a header and rows, for "commands", "exit-codes", "variables", "metrics" or "flags COMMAND FLAG...".
func tableOf(t *testing.T, request []string) [][]string {
	switch request[0] {
	case "commands":
		rows := [][]string{{"Command", "What it does"}}
		for _, command := range newRootCommand().Commands() {
			rows = append(rows, []string{command.Name(), command.Short})
		}
		return rows
	case "exit-codes":
		return helpTable(exitCodeHelp, "Code", "Meaning")
	case "variables":
		return helpTable(config.Help(), "Variable", "Meaning", "Default")
	case "metrics":
		return metricsTable(t)
	}
	require.Equal(t, "flags", request[0])
	return flagsTable(t, request[1], request[2:])
}

func helpTable(help string, header ...string) [][]string {
	rows := [][]string{header}
	for _, line := range helpLine.FindAllStringSubmatch(help, -1) {
		rows = append(rows, line[1:1+len(header)])
	}
	return rows
}

func flagsTable(t *testing.T, commandName string, names []string) [][]string {
	command, _, err := newRootCommand().Find([]string{commandName})
	require.NoError(t, err)
	rows := [][]string{{"Flag", "Meaning"}}
	for _, name := range names {
		found := command.Flags().Lookup(name)
		require.NotNil(t, found, "match2 %s --%s", commandName, name)
		meaning := strings.ReplaceAll(found.Usage, "`", "")
		if !slices.Contains([]string{"", "0", "false", "[]"}, found.DefValue) {
			meaning += " (default " + found.DefValue + ")"
		}
		rows = append(rows, []string{"--" + name, meaning})
	}
	return rows
}

// metricsTable reads the source, because a running program lists a metric with labels only once it has a value.
func metricsTable(t *testing.T) [][]string {
	var rows [][]string
	for _, folder := range []string{"module", "internal/serving", "internal/sweep"} {
		files, _ := filepath.Glob(testenv.Path(t, folder+"/*.go"))
		for _, file := range files {
			if strings.HasSuffix(file, "_test.go") {
				continue
			}
			source := wrappedString.ReplaceAllString(readFile(t, file), "")
			for _, found := range metric.FindAllStringSubmatch(source, -1) {
				rows = append(rows, found[1:])
			}
		}
	}
	slices.SortFunc(rows, slices.Compare)
	return append([][]string{{"Metric", "Meaning"}}, rows...)
}

func markdown(table [][]string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "| %s |\n%s|\n", strings.Join(table[0], " | "), strings.Repeat("|---", len(table[0])))
	for _, row := range table[1:] {
		meaning := strings.ToUpper(row[1][:1]) + row[1][1:]
		cells := strings.Join(append([]string{meaning}, row[2:]...), " | ")
		fmt.Fprintf(&text, "| `%s` | %s |\n", row[0], codeWord.ReplaceAllString(cells, "`$0`"))
	}
	return text.String()
}
