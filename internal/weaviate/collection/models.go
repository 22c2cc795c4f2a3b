package collection

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"match2/internal/weaviate"
	"match2/reranker"
	"match2/schema"
)

// ModuleInfo is what a reranker module adds to /v1/meta. reranker-transformers passes on its service's /meta.
type ModuleInfo struct {
	Name   string
	Error  string
	Models []reranker.Model
	// Replicas are the addresses among which the node divides its candidates.
	Replicas []string
}

// InfoOf reads a module's entry. One of another shape reads as empty.
func InfoOf(server weaviate.Server, module string) ModuleInfo {
	var info ModuleInfo
	if json.Unmarshal(server.Modules[module], &info) != nil {
		return ModuleInfo{}
	}
	return info
}

// CheckModels refuses settings that name a model which the server's module lacks, if it lists any.
func (l Layout) CheckModels(server weaviate.Server) error {
	known := []string{}
	for _, model := range InfoOf(server, schema.ModuleName).Models {
		known = append(known, model.Name)
	}
	for _, name := range l.settings.Models() {
		if len(known) > 0 && !slices.Contains(known, name) {
			return fmt.Errorf("the settings name the unknown model %q; the models are %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}
