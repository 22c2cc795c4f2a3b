package bench

import (
	"context"
	"os"
	"slices"

	"match2/internal/dataset/archive"
	"match2/onnx"
	"match2/reranker"
)

// storedSample is how many questions, spread over the archive, are encoded to find their mean size. The store's index
// grows by a MiB at a time, which would be a third of a much smaller sample.
const storedSample = 1000

// storage is the mean size of an answered question, in bytes.
type storage struct{ encoded, onDisk float64 }

func (b *bench) measureStorage(ctx context.Context) (storage, error) {
	settings, err := onnx.ConfigFromEnv()
	if err != nil {
		return storage{}, err
	}
	folder, err := os.MkdirTemp(b.folder, "stored-")
	if err != nil {
		return storage{}, err
	}
	defer os.RemoveAll(folder)
	// Warming leaves a thread to queries, and there are none.
	settings.Threads, settings.Store = b.threads+1, onnx.StoreConfig{Folder: folder, Bytes: 1 << 30}
	engine, err := onnx.Open(settings)
	if err != nil {
		return storage{}, err
	}
	defer engine.Close()
	answered := slices.DeleteFunc(slices.Clone(b.questions), func(q archive.Question) bool { return q.Answer == "" })
	request := reranker.WarmRequest{Models: []string{b.model.Name}}
	for _, question := range spread(answered, min(storedSample, len(answered))) {
		request.Candidates = append(request.Candidates, reranker.Candidate{Question: question.Title, Answer: question.Answer})
	}
	reports, err := warmFully(ctx, engine, request)
	if err != nil {
		return storage{}, err
	}
	count := float64(len(request.Candidates))
	return storage{float64(reports[0].Bytes) / count, float64(engine.StoreStats().Bytes) / count}, nil
}
