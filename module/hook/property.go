package hook

import (
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/search"
)

// SplitProperty splits a gRPC rerank property such as "title.experimentKey=u1&queryId=q1" into name and arguments.
// Weaviate checks a property's name only up to a dot.
func SplitProperty(written string) (name, arguments string) {
	if name, arguments, _ = strings.Cut(written, "."); strings.Contains(arguments, "=") {
		return name, arguments
	}
	return written, ""
}

// WithoutArguments corrects the selection of a gRPC search, to which Weaviate adds the rerank property as written.
func WithoutArguments(selected search.SelectProperties) search.SelectProperties {
	selected = slices.Clone(selected)
	for i := range selected {
		selected[i].Name, _ = SplitProperty(selected[i].Name)
	}
	return selected
}
