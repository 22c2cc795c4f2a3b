package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnInsertionPointMustOccurExactlyOnce(t *testing.T) {
	const imports = "package rest\n\nimport (\n)\n"
	for source, message := range map[string]string{
		imports: "occurs 0 times",
		imports + edits[0].anchor + edits[0].anchor: "occurs 2 times",
	} {
		_, err := edited(func(string) ([]byte, error) { return []byte(source), nil })
		assert.ErrorContains(t, err, "configure_api.go: the insertion point to register the module")
		assert.ErrorContains(t, err, message)
	}
}
