package bench

import (
	"context"

	"match2/internal/dataset/archive"
	"match2/onnx"
	"match2/reranker"
)

// storedSample is how many questions, spread over the archive, are encoded to find their mean size.
const storedSample = 200

// storedBytes returns the mean size of the encodings of an answered question, less their keys.
func storedBytes(ctx context.Context, model string, questions []archive.Question) (float64, error) {
	settings, err := onnx.ConfigFromEnv()
	if err != nil {
		return 0, err
	}
	settings.CacheBytes = 1 << 30
	engine, err := onnx.Open(settings)
	if err != nil {
		return 0, err
	}
	defer engine.Close()
	request := reranker.WarmRequest{Models: []string{model}}
	for i := 0; i < len(questions); i += max(1, len(questions)/storedSample) {
		if question := questions[i]; question.Answer != "" {
			request.Candidates = append(request.Candidates, reranker.Candidate{Question: question.Title, Answer: question.Answer})
		}
	}
	for {
		reports, err := engine.Warm(ctx, request)
		if err != nil {
			return 0, err
		}
		if !reports[0].Unfinished {
			return float64(reports[0].Bytes) / float64(len(request.Candidates)), nil
		}
	}
}
