package collection

import (
	"fmt"

	"github.com/weaviate/weaviate/entities/models"
)

// CheckOneBuild returns an error if nodes run different programs, as halfway through a change to our build.
// Each node applies a schema change by the modules that it has, so their definitions would drift apart.
func CheckOneBuild(nodes []*models.NodeStatus) error {
	var first *models.NodeStatus
	for _, node := range nodes {
		switch {
		case node.Version == "": // It is down.
		case first == nil:
			first = node
		case node.GitHash != first.GitHash:
			return fmt.Errorf("%s and %s run different builds of Weaviate", first.Name, node.Name)
		}
	}
	return nil
}
