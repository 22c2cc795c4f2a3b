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
				e.add(OK, "replicas", "", asker+" reaches "+status.Address, "")
				continue
			}
			e.add(Problem, "replicas", "", fmt.Sprintf("%s gets no models from %s", asker, status.Error), startIt)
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
	for i, node := range e.Nodes {
		name := fmt.Sprintf("--node %d", i+1)
		asking, cancel := context.WithTimeout(ctx, replicaTimeout)
		server, err := node.Server(asking)
		cancel()
		if err == nil && !recordNode(name, server) {
			err = errors.New(cmp.Or(server.InfoOf(schema.ModuleName).Error, "it does not score with Match2"))
		}
		if err != nil {
			e.add(Problem, "replicas", "", fmt.Sprintf("%s lists no models: %v", name, err), startIt)
		}
	}
	record("the doctor", e.askReplicas(ctx))
	e.compareModels(modelsAt)
}

func (e *examination) askReplicas(ctx context.Context) []remote.Status {
	if len(e.Replicas) == 0 {
		return nil
	}
	replicas, err := remote.New(e.Replicas, e.ReplicaKey)
	if err != nil {
		e.add(Problem, "replicas", "", "--replica: "+err.Error(), "")
		return nil
	}
	defer replicas.Close()
	ctx, cancel := context.WithTimeout(ctx, replicaTimeout)
	defer cancel()
	return replicas.Statuses(ctx)
}

func modelsOf(server weaviate.Server) []reranker.Model {
	if models := server.InfoOf(schema.ModuleName).Models; len(models) > 0 {
		return models
	}
	return server.InfoOf(transformersModule).Models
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
				"put the same bundle in MATCH2_HOME/models, and run the same release, on all of them"+
					bundle.FetchHint(model))
		}
	}
	if agree && len(scorers) > 1 {
		e.add(OK, "replicas", "", "the same bundles at "+listOf(scorers), "")
	}
}
