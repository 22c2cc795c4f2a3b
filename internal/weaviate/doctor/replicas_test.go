package doctor

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/weaviate"
	"match2/schema"
)

func TestAStandInIsReportedWithItsFix(t *testing.T) {
	meta := `{"models": [{"name": "match2", "id": "a", "stand_in": "match2-v1"}, {"name": "match2-v1", "id": "a"}]}`
	e := &examination{server: weaviate.Server{Modules: map[string]json.RawMessage{schema.ModuleName: []byte(meta)}}}
	e.checkReplicas(t.Context())
	require.Len(t, e.findings, 1)
	assert.Equal(t, Warning, e.findings[0].Level)
	assert.Equal(t, "Weaviate lacks the weights of match2, and scores with match2-v1 in its place", e.findings[0].Text)
	assert.Contains(t, e.findings[0].Advice, "match2 fetch")
}
