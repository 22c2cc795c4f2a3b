package weaviate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"match2/reranker"
	"match2/reranker/remote"
	"match2/schema"
)

const (
	// Transformers is the vectorizer that match2 serve can stand behind.
	Transformers = "text2vec-transformers"
	// EncoderSetting is its setting in which a collection names match2 serve's encoder.
	EncoderSetting = "poolingStrategy"
)

// ModuleInfo is what a module adds to /v1/meta. The transformers modules pass on their service's /meta.
type ModuleInfo struct {
	Name   string
	Error  string
	Models []reranker.Model
	// ReplicaStatus is what the node hears from each address of its MATCH2_URL.
	ReplicaStatus []remote.Status
}

// InfoOf reads a module's entry. One of another shape reads as empty.
func (s Server) InfoOf(module string) ModuleInfo {
	var info ModuleInfo
	if json.Unmarshal(s.Modules[module], &info) != nil {
		return ModuleInfo{}
	}
	return info
}

// IsService tells whether match2 serve stands behind one of the transformers modules.
func (i ModuleInfo) IsService() bool { return i.Name == "match2" }

// Model finds one of those that the module lists.
func (i ModuleInfo) Model(name string) (model reranker.Model, listed bool) {
	model, err := reranker.FindModel(i.Models, name)
	return model, err == nil
}

// Sweep asks the module of the node that answers.
func (c *Client) Sweep(ctx context.Context, request reranker.SweepRequest) (report reranker.SweepReport, err error) {
	err = c.rest(ctx, http.MethodPost, "/modules/"+schema.ModuleName+"/sweep", request, &report)
	if errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("%s does not sweep; run this release's bin/weaviate, with the module enabled", c.url)
	}
	return report, err
}

// SettingsOf returns one module's part of a moduleConfig, or nil.
func SettingsOf(moduleConfig any, module string) map[string]any {
	byModule, _ := moduleConfig.(map[string]any)
	settings, _ := byModule[module].(map[string]any)
	return settings
}
