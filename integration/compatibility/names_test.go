// Package compatibility_test holds what the first release offered, and allows any addition.
package compatibility_test

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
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

func TestExportedGoNames(t *testing.T) {
	now := exportedAPI(t, testenv.Path(t, "."))
	for _, declaration := range lines(released(t, "api.txt")) {
		assert.True(t, now[declaration], "gone or changed: %s", declaration)
	}
}

// exportedAPI describes each exported name of the packages that other programs may import.
func exportedAPI(t *testing.T, root string) map[string]bool {
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}",
		"./models", "./module", "./onnx", "./reranker", "./schema")
	list.Dir = root
	api := map[string]bool{}
	for _, line := range lines(rig.Run(t, list).OK(t).Stdout) {
		path, export, _ := strings.Cut(line, " ")
		open := func(string) (io.ReadCloser, error) { return os.Open(export) }
		imported, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(path)
		require.NoError(t, err)
		for _, name := range imported.Scope().Names() {
			if token.IsExported(name) {
				for _, description := range describe(imported.Scope().Lookup(name)) {
					api[path+"."+name+description] = true
				}
			}
		}
	}
	return api
}

// describe gives a struct a line for each field and method, so that more may be added. Nothing may be added to an interface.
func describe(object types.Object) (descriptions []string) {
	if constant, ok := object.(*types.Const); ok {
		return []string{" = " + constant.Val().ExactString()}
	}
	if _, isType := object.(*types.TypeName); !isType {
		return []string{" " + spell(object.Type())}
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if method.Obj().Exported() {
			descriptions = append(descriptions, "."+method.Obj().Name()+" "+spell(method.Type()))
		}
	}
	switch underlying := object.Type().Underlying().(type) {
	case *types.Struct:
		descriptions = append(descriptions, " struct")
		for i := range underlying.NumFields() {
			if field := underlying.Field(i); field.Exported() {
				descriptions = append(descriptions, strings.TrimRight(fmt.Sprintf(".%s %s %s", field.Name(), spell(field.Type()), underlying.Tag(i)), " "))
			}
		}
	case *types.Interface:
		descriptions = append(descriptions, fmt.Sprintf(" interface of %d methods", underlying.NumMethods()))
		for method := range underlying.Methods() {
			descriptions = append(descriptions, "."+method.Name()+" "+spell(method.Type()))
		}
	default:
		descriptions = append(descriptions, " "+spell(underlying))
	}
	return descriptions
}

var parameterName = regexp.MustCompile(`(\(|, )\w+ `)

// spell leaves out the names of parameters, which no caller depends on.
func spell(t types.Type) string {
	return parameterName.ReplaceAllString(types.TypeString(t, (*types.Package).Name), "$1")
}

// Each line is a program, its command, and the flags, choices and variables in that command's help.
func TestCommandsFlagsAndVariables(t *testing.T) {
	for _, line := range lines(released(t, "commands.txt")) {
		words := strings.Fields(line)
		help := rig.Run(t, exec.CommandContext(t.Context(), testenv.Built(t, words[0]), words[1], "--help")).OK(t).Stdout
		for _, word := range words[2:] {
			pattern := `[\s\[{,$(]` + word + `[^\w-]`
			if words[0] == rig.Match2Binary && word[0] == '-' {
				pattern = `(?m)^ +(-\w, )?` + word + `[, ]` // in the list of flags, not in an example
			}
			assert.True(t, regexp.MustCompile(pattern).MatchString(help), "%s %s has lost %s", words[0], words[1], word)
		}
	}
}
