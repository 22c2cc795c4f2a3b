package main

import (
	"fmt"
	"maps"
	"strings"
)

// edit changes one place of Weaviate's source. In text, $0 stands for the anchor.
type edit struct {
	file   string
	why    string
	anchor string
	text   string
}

var edits = []edit{
	{
		"adapters/handlers/rest/configure_api.go", "register the module",
		"if _, ok := enabledModules[modrerankertransformers.Name]; ok {",
		`if _, ok := enabledModules[match2.Name]; ok {
		appState.Modules.Register(match2.Enable(func() match2.Host {
			return match2.Host{
				Objects: appState.DB, Authorizer: appState.Authorizer, Schema: appState.SchemaManager,
				Modules: appState.Modules, Searcher: appState.DB, Cluster: appState.ClusterService,
			}
		}))
	}
	$0`,
	},
	{
		"usecases/traverser/traverser_get.go", "see a query's tenant, caller and text",
		"return t.explorer.GetClass(ctx, params)",
		"if err := match2.PrepareQuery(ctx, principal, &params); err != nil { return nil, err }; $0",
	},
	{
		"usecases/traverser/explorer_hybrid.go", "score a hybrid search once",
		"subsearchWrap.HybridSearch = nil",
		"$0; subsearchWrap.AdditionalProperties.ModuleParams = " +
			"match2.WithoutPlan(params.AdditionalProperties.ModuleParams)",
	},
	{
		"usecases/modules/modules.go", "rerank before generate",
		"for name, value := range moduleParams {",
		"for name, value := range match2.PlanFirst(moduleParams) {",
	},
	{
		"adapters/handlers/graphql/local/get/class_builder_fields.go", "see GraphQL variables",
		"resolver.GetClass(p.Context,",
		"resolver.GetClass(match2.WithVariables(p.Context, p.Info.VariableValues),",
	},
	{
		"adapters/handlers/grpc/v1/service.go", "take arguments after gRPC's rerank property",
		"res, err := s.traverser.GetClass(",
		"searchParams.Properties = match2.WithoutArguments(searchParams.Properties); $0",
	},
	{
		"usecases/schema/class.go", "check the settings of a new collection",
		"h.migrateClassSettings(cls)",
		"if err := match2.CheckCollection(ctx, cls); err != nil { return nil, 0, err }; $0",
	},
	{
		"usecases/schema/class.go", "check the settings of an updated collection",
		"return UpdateClassInternal(h, ctx, className, updated)",
		"if err := match2.CheckCollection(ctx, updated); err != nil { return err }; $0",
	},
	{
		"adapters/handlers/rest/server.go", "learn --host",
		"s.handler = configureAPI(s.api)",
		`match2.ListenOn(s.Host); if s.TLSHost != "" { match2.ListenOn(s.TLSHost) }; $0`,
	},
	{
		"adapters/handlers/rest/server.go", "end a rerank before the write timeout",
		"s.handler = configureAPI(s.api)",
		"$0; s.handler = match2.NoteArrival(s.handler)",
	},
	{
		"adapters/handlers/rest/server.go", "start the sweep, and authenticate the callers of its route",
		"s.handler = configureAPI(s.api)",
		"$0; match2.Start(s.api.OidcAuth)",
	},
	{
		"adapters/handlers/grpc/server.go", "keep gRPC to --host",
		"fmt.Sprintf(\":%d\",\n\t\tstate.ServerConfig.Config.GRPC.Port)",
		"match2.ListenHost() + $0",
	},
	{
		"adapters/handlers/rest/configure_api.go", "keep metrics to --host",
		`fmt.Sprintf(":%d", appState.ServerConfig.Config.Monitoring.Port)`,
		"match2.ListenHost() + $0",
	},
	{
		"adapters/handlers/rest/configure_api.go", "keep profiling to --host",
		`fmt.Sprintf(":%d", port), debugHandler`,
		"match2.ListenHost() + $0",
	},
	{
		"adapters/handlers/rest/clusterapi/serve.go", "keep the cluster's data port to CLUSTER_BIND_ADDR",
		`fmt.Sprintf(":%d", port)`,
		"match2.BeforePort(appState.ServerConfig.Config.Cluster.BindAddr) + $0",
	},
	// gse.New reads its dictionaries from the module cache of the machine that built it.
	{"entities/tokenizer/tokenizer.go", "embed the Japanese dictionary", `gse.New("ja")`, "embeddedJapanese()"},
	{"entities/tokenizer/tokenizer.go", "embed the Chinese dictionary", `gse.New("zh")`, `gse.NewEmbed("zh")`},
}

const hookImport = `match2 "match2/module/hook"`

var importHook = edit{why: "import the hooks", anchor: "\nimport (", text: "$0 " + hookImport}

// embeddedJapanese reads gse's embedded dictionary as gse.New reads the file. gse.NewEmbed("ja") loses most words,
// and so would not match an index that Weaviate's own image wrote.
const embeddedJapanese = `package tokenizer

import (
	"bufio"
	"errors"
	"strings"
	_ "unsafe"

	"github.com/go-ego/gse"
)

//go:linkname japanese github.com/go-ego/gse.ja
var japanese string

func embeddedJapanese() (gse.Segmenter, error) {
	seg := gse.Segmenter{Dict: gse.NewDict()}
	if japanese == "" {
		return seg, errors.New("gse has not embedded it")
	}
	seg.Init()
	err := seg.Reader(bufio.NewReader(strings.NewReader(japanese)))
	seg.CalcToken()
	return seg, err
}
`

var addedFiles = map[string]string{
	"entities/tokenizer/match2.go": embeddedJapanese,
	// The module is linked in from Weaviate's main package, so that changing it recompiles nothing else.
	"cmd/weaviate-server/match2.go": "package main\n\nimport _ \"match2/module/register\"\n",
}

func (e edit) apply(source string) (string, error) {
	if count := strings.Count(source, e.anchor); count != 1 {
		return "", fmt.Errorf("the insertion point to %s, %q, occurs %d times instead of once; "+
			"use a release that docs/deploying.md lists, or adapt tools/cmd/build-weaviate/edits.go",
			e.why, e.anchor, count)
	}
	return strings.Replace(source, e.anchor, strings.ReplaceAll(e.text, "$0", e.anchor), 1), nil
}

// edited returns the content of every file that differs from Weaviate's own.
func edited(read func(file string) ([]byte, error)) (map[string]string, error) {
	files := maps.Clone(addedFiles)
	for _, e := range edits {
		source, seen := files[e.file]
		var err error
		if !seen {
			var content []byte
			content, err = read(e.file)
			source = string(content)
		}
		if err == nil && strings.Contains(e.text, "match2.") && !strings.Contains(source, hookImport) {
			source, err = importHook.apply(source)
		}
		if err == nil {
			files[e.file], err = e.apply(source)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot add the module to Weaviate's %s: %w", e.file, err)
		}
	}
	return files, nil
}
