package bench

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"match2/internal/dataset/archive"
	"match2/internal/demo/localnode"
	"match2/internal/weaviate"
	"match2/internal/weaviate/importer"
)

const collection = "Question"

// server is a Weaviate that holds the archive, with match2 serve as its vectorizer, as in the demo.
type server struct {
	node       localnode.Weaviate
	vectorizer localnode.Service
	client     *http.Client
	queries    unseen
}

// weaviate starts the server when it is first needed.
func (b *bench) weaviate(ctx context.Context) (*server, error) {
	if b.server != nil {
		return b.server, nil
	}
	fmt.Fprintln(b.progress, "Starting Weaviate")
	s := &server{
		node:       localnode.Weaviate{Binary: "bin/weaviate", Folder: filepath.Join(b.folder, "weaviate")},
		vectorizer: localnode.Service{Binary: "bin/match2", Folder: b.folder, Env: b.variables(contender{})},
		queries:    unseen{titles: b.titles},
		client:     &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: slices.Max(b.clients)}},
	}
	b.stops = append(b.stops, s.stop)
	if err := s.vectorizer.Start(ctx); err != nil {
		return nil, err
	}
	s.node.Env = append(b.variables(contender{name: "weaviate", caching: inMemory}), "PROMETHEUS_MONITORING_ENABLED=true",
		"ENABLE_MODULES=reranker-match2,text2vec-transformers", "TRANSFORMERS_INFERENCE_API="+s.vectorizer.URL())
	imported := filepath.Join(s.node.Folder, "imported")
	if _, err := os.Stat(imported); err != nil {
		fmt.Fprintf(b.progress, "Importing %d questions, to be kept in %s\n", len(b.questions), b.folder)
		if err := s.fill(ctx, b.questions); err != nil {
			return nil, fmt.Errorf("importing the archive: %w", err)
		}
		if err := os.WriteFile(imported, nil, 0o600); err != nil {
			return nil, err
		}
	}
	if err := s.node.Start(ctx); err != nil {
		return nil, err
	}
	b.server = s
	return s, nil
}

// fill stops the node afterwards, so that the first run measures what later ones do.
func (s *server) fill(ctx context.Context, questions []archive.Question) error {
	if err := os.RemoveAll(s.node.Folder); err != nil {
		return err
	}
	if err := os.MkdirAll(s.node.Folder, 0o750); err != nil {
		return err
	}
	if err := s.node.Start(ctx); err != nil {
		return err
	}
	defer s.node.Stop()
	client, err := weaviate.New(weaviate.Config{URL: s.node.URL()})
	if err != nil {
		return err
	}
	rows := func(yield func(archive.Question, error) bool) {
		for _, question := range questions {
			if !yield(question, nil) {
				return
			}
		}
	}
	var refusal error
	_, err = importer.Import(ctx, client, rows, importer.Options{Collection: collection, OnRefusal: func(err error) { refusal = err }})
	if refusal != nil {
		return refusal
	}
	return err
}

func (s *server) stop() {
	for _, process := range []*localnode.Process{s.node.Process, s.vectorizer.Process} {
		if process != nil {
			process.Stop()
		}
	}
}
