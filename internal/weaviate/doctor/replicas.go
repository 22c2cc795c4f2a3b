package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"match2/internal/bundle"
	"match2/internal/weaviate"
	"match2/reranker"
	"match2/reranker/remote"
	"match2/schema"
)

const replicaTimeout = 15 * time.Second

// checkReplicas compares the models of everything that scores: a query's scores must not depend on who answers.
func (e *examination) checkReplicas(ctx context.Context) {
	modelsAt := map[string][]reranker.Model{}
	ask := func(name string, list func(context.Context) ([]reranker.Model, error)) {
		ctx, cancel := context.WithTimeout(ctx, replicaTimeout)
		defer cancel()
		if models, err := list(ctx); err != nil {
			e.add(Problem, "replicas", "", fmt.Sprintf("%s lists no models: %v", name, err), "start it, or correct its address or key")
		} else {
			modelsAt[name] = models
		}
	}
	if models := modelsOf(e.server); len(models) > 0 {
		modelsAt["Weaviate"] = models
	}
	for i, node := range e.Nodes {
		ask(fmt.Sprintf("--node %d", i+1), func(ctx context.Context) ([]reranker.Model, error) {
			server, err := node.Server(ctx)
			if err == nil && len(modelsOf(server)) == 0 {
				err = errors.New(cmp.Or(server.InfoOf(schema.ModuleName).Error, "it does not score with Match2"))
			}
			return modelsOf(server), err
		})
	}
	for _, address := range e.Replicas {
		ask(withoutPassword(address), func(ctx context.Context) ([]reranker.Model, error) {
			replica, err := remote.New([]string{address}, e.ReplicaKey)
			if err != nil {
				return nil, errors.New("it is not an address such as http://127.0.0.1:8090")
			}
			defer replica.Close()
			return replica.Models(ctx)
		})
	}
	e.compareModels(modelsAt)
}

func modelsOf(server weaviate.Server) []reranker.Model {
	if models := server.InfoOf(schema.ModuleName).Models; len(models) > 0 {
		return models
	}
	return server.InfoOf(transformersModule).Models
}

func withoutPassword(address string) string {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return "a replica"
	}
	return parsed.Redacted()
}

func (e *examination) compareModels(modelsAt map[string][]reranker.Model) {
	scorers := slices.Sorted(maps.Keys(modelsAt))
	bundles := map[string]map[string]string{} // by model, then by scorer
	for scorer, models := range modelsAt {
		for _, model := range models {
			if bundles[model.Name] == nil {
				bundles[model.Name] = map[string]string{}
			}
			bundles[model.Name][scorer] = model.ID
		}
	}
	agree := true
	for _, model := range slices.Sorted(maps.Keys(bundles)) {
		var places []string
		same := true
		for _, scorer := range scorers {
			id := bundles[model][scorer]
			same = same && id != "" && id == bundles[model][scorers[0]]
			places = append(places, cmp.Or(id, "missing or unreadable")+" at "+scorer)
		}
		if !same {
			agree = false
			e.add(Problem, "replicas", "", fmt.Sprintf("the bundle of %s is %s", model, listOf(places)),
				"put the same bundle in MATCH2_HOME/models, and run the same release, on all of them"+bundle.FetchHint(model))
		}
	}
	if agree && len(scorers) > 1 {
		e.add(OK, "replicas", "", "the same bundles at "+listOf(scorers), "")
	}
}
