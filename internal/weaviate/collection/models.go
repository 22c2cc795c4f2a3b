package collection

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/bundle"
	"match2/internal/serving/cohere"
	"match2/internal/weaviate"
	"match2/reranker"
	"match2/schema"
)

const cohereModule = "reranker-cohere"

// StockModel names the model with which match2 serve scores a collection for a stock reranker.
// Only Cohere's can choose one.
func StockModel(server weaviate.Server, class *models.Class) string {
	named, _ := SettingsIn(class, cohereModule)["model"].(string)
	if named == "" || strings.HasPrefix(named, cohere.ModelPrefix) ||
		!slices.Contains(server.Rerankers(), cohereModule) {
		return reranker.DefaultModel
	}
	return named
}

// CheckBaseURL refuses settings with which a module would send texts to Cohere, though nobody has named its address.
func (s Settings) CheckBaseURL(module string) error {
	if address, _ := s["baseURL"].(string); module != cohereModule || strings.TrimSpace(address) != "" {
		return nil
	}
	return fmt.Errorf("without a baseURL, %s sends queries and texts to Cohere; "+
		"pass --set baseURL=URL with the address of match2 serve, or https://api.cohere.ai if that is meant", module)
}

// CheckModels refuses settings that name a model which the server's module lacks, if it lists any.
func (l Layout) CheckModels(server weaviate.Server) error {
	for setting, name := range l.Settings.Models() {
		if _, err := findModel(server.InfoOf(schema.ModuleName).Models, name); err != nil {
			return fmt.Errorf("setting %q: %w", setting, err)
		}
	}
	return nil
}

// findModel accepts any name if no models are listed, as while the server's scorer cannot be reached.
func findModel(listed []reranker.Model, name string) (reranker.Model, error) {
	if len(listed) == 0 {
		return reranker.Model{Name: name}, nil
	}
	model, err := reranker.FindModel(listed, name)
	if err != nil {
		err = fmt.Errorf("%w%s", err, bundle.FetchHint(name))
	}
	return model, err
}
