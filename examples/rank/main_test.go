package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDuplicateComesFirstFromAnyFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	var out strings.Builder
	require.NoError(t, rank(t.Context(), "I cannot remember my password", &out))
	assert.Regexp(t, `^[01]\.\d\d  How do I reset my password\?\n(.+\n){2}$`, out.String())
}
