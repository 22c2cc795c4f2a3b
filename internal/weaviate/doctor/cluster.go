package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"
	"golang.org/x/mod/semver"

	"match2/internal/config"
	"match2/internal/weaviate"
	"match2/schema"
)

const transformersModule = "reranker-transformers"

// checkVersion names the build for this cluster, which need not change its release to get the module.
func (e *examination) checkVersion() {
	running := "v" + strings.TrimPrefix(e.server.Version, "v")
	switch release, err := config.WeaviateRelease(running); {
	case err == nil:
		e.add(OK, "version",
			fmt.Sprintf("Weaviate is %s, and make build WEAVIATE=%[1]s builds the module into it", release))
	case !semver.IsValid(running):
		e.add(Note, "version", fmt.Sprintf("Weaviate gives its version as %q", e.server.Version),
			"find out which release it is, and give that to make build WEAVIATE=RELEASE")
	default:
		e.add(Warning, "version", err.Error(), "keep this Weaviate, and let match2 serve follow the collection; "+
			"or first upgrade an older one to such a release")
	}
}

func (e *examination) checkNodes(ctx context.Context) {
	nodes, err := e.client.Nodes(ctx)
	if err != nil {
		e.add(Note, "nodes", "the nodes were not checked: "+err.Error())
		return
	}
	var odd []string
	for _, node := range nodes {
		switch {
		case node.Status != nil && *node.Status != models.NodeStatusStatusHEALTHY:
			odd = append(odd, node.Name+" is "+strings.ToLower(*node.Status))
		case node.Version != e.server.Version:
			odd = append(odd, node.Name+" runs "+node.Version)
		}
	}
	if err := weaviate.CheckOneBuild(nodes); err != nil {
		odd = append(odd, err.Error())
	}
	if len(odd) > 0 {
		e.add(Warning, "nodes", listOf(odd),
			"have every node healthy and on one build of "+e.server.Version+" before you change a collection")
		return
	}
	e.add(OK, "nodes", fmt.Sprintf("%d of %[1]d healthy, on one version", len(nodes)))
}

func (e *examination) hasModule() bool { return e.server.Modules[schema.ModuleName] != nil }

func (e *examination) checkModules() {
	info := e.server.InfoOf(schema.ModuleName)
	switch {
	case info.Error != "":
		e.add(Problem, "modules", schema.ModuleName+" cannot reach its scorer: "+info.Error,
			"start match2 serve, or correct MATCH2_URL and MATCH2_API_KEY in Weaviate's environment")
	case e.hasModule():
		e.add(OK, "modules", schema.ModuleName+" is enabled")
	case e.server.InfoOf(transformersModule).IsService():
		e.add(OK, "modules", transformersModule+" is served by match2 serve")
	default:
		e.add(Note, "modules",
			fmt.Sprintf("%s is not enabled; the rerankers are [%s]", schema.ModuleName, listOf(e.server.Rerankers())),
			"run bin/weaviate with it in ENABLE_MODULES, or point "+transformersModule+
				" or reranker-cohere at match2 serve --collection NAME")
	}
	if failure := e.server.InfoOf(transformersModule).Error; failure != "" {
		e.add(Problem, "modules", transformersModule+" cannot reach its service: "+failure,
			"start the service, or correct RERANKER_INFERENCE_API, whose password is the service's MATCH2_API_KEY")
	}
}

// checkUnnamedRerankers follows Weaviate's rule: a collection that names no reranker has one only while exactly one
// is enabled.
func (e *examination) checkUnnamedRerankers() {
	unnamed := slices.DeleteFunc(slices.Clone(e.names), func(name string) bool {
		return len(e.server.RerankersOf(e.collections[name])) > 0
	})
	const fix = "for each that is reranked, run match2 enable --collection NAME "
	switch enabled := e.server.Rerankers(); {
	case len(unnamed) == 0 || len(enabled) == 0:
	case len(enabled) > 1:
		e.add(Note, "rerankers", fmt.Sprintf("with %d rerankers enabled, these name none and so have no rerank: %s",
			len(enabled), listOf(unnamed)), fix+"--reranker MODULE")
	case e.hasModule():
		e.add(Note, "rerankers",
			"these name no reranker, and would lose rerank if a second were enabled: "+listOf(unnamed),
			fix+"--question-property PROPERTY --answer ANSWER")
	default:
		e.add(Warning, "rerankers",
			fmt.Sprintf("these name no reranker, and would lose rerank if %s were enabled beside %s: %s",
				schema.ModuleName, enabled[0], listOf(unnamed)), "first, "+fix+"--reranker "+enabled[0])
	}
}
