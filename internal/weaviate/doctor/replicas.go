package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"match2/internal/bundle"
	"match2/internal/weaviate"
	"match2/reranker"
	"match2/reranker/remote"
	"match2/schema"
)

const (
	replicaTimeout = 15 * time.Second
	startIt        = "start or restart it, or correct its address or key"
)

// checkReplicas compares the models of everything that scores: a query's scores must not depend on who answers.
func (e *examination) checkReplicas(ctx context.Context) {
	modelsAt := map[string][]reranker.Model{}
	record := func(asker string, statuses []remote.Status) {
		for _, status := range statuses {
			if status.Error == "" {
				modelsAt[status.Address] = status.Models
				e.add(OK, "replicas", asker+" reaches "+status.Address)
				continue
			}
			e.add(Problem, "replicas", fmt.Sprintf("%s gets no models from %s", asker, status.Error), startIt)
		}
	}
	recordNode := func(name string, server weaviate.Server) (scores bool) {
		statuses, models := server.InfoOf(schema.ModuleName).ReplicaStatus, modelsOf(server)
		if record(name, statuses); len(statuses) == 0 && len(models) > 0 {
			modelsAt[name] = models
		}
		return len(statuses) > 0 || len(models) > 0
	}
	recordNode("Weaviate", e.server)
	for i, node := range e.nodes[1:] {
		name := fmt.Sprintf("--node %d", i+1)
		asking, cancel := context.WithTimeout(ctx, replicaTimeout)
		server, err := node.Server(asking)
		cancel()
		if err == nil && !recordNode(name, server) {
			err = errors.New(cmp.Or(server.InfoOf(schema.ModuleName).Error, "it does not score with Match2"))
		}
		if err != nil {
			e.add(Problem, "replicas", fmt.Sprintf("%s lists no models: %v", name, err), startIt)
		}
	}
	if e.replicas != nil {
		asking, cancel := context.WithTimeout(ctx, replicaTimeout)
		defer cancel()
		record("the doctor", e.replicas.Statuses(asking))
	}
	e.compareModels(modelsAt)
}

func modelsOf(server weaviate.Server) []reranker.Model {
	if models := server.InfoOf(schema.ModuleName).Models; len(models) > 0 {
		return models
	}
	return server.InfoOf(transformersModule).Models
}

func (e *examination) compareModels(modelsAt map[string][]reranker.Model) {
	scorers, names := slices.Sorted(maps.Keys(modelsAt)), map[string]bool{}
	for _, model := range slices.Concat(slices.Collect(maps.Values(modelsAt))...) {
		names[model.Name] = true
	}
	agree := len(scorers) > 1
	for _, name := range slices.Sorted(maps.Keys(names)) {
		var ids, places []string
		for _, scorer := range scorers {
			model, _ := reranker.FindModel(modelsAt[scorer], name)
			ids = append(ids, model.ID)
			places = append(places, cmp.Or(model.ID, "missing or unreadable")+" at "+scorer)
		}
		if ids[0] == "" || len(slices.Compact(ids)) > 1 {
			agree = false
			e.add(Problem, "replicas", "the bundle of "+name+" is "+listOf(places),
				"put the same bundle in MATCH2_HOME/models, and run the same release, on all"+bundle.FetchHint(name))
		}
	}
	if agree {
		e.add(OK, "replicas", "the same bundles at "+listOf(scorers))
	}
}
