package compare

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"match2/internal/bundle"
	"match2/internal/eval/explain"
	"match2/internal/eval/timing"
	"match2/internal/serving/cohere"
	"match2/onnx"
	"match2/reranker"
)

// Arm is one way to order candidates.
type Arm struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Score gives each candidate a score. It is nil for the order of the search, whose scores mean nothing.
	Score timing.ScoreFunc `json:"-"`
	// Local says that it scores in this process, so that it can be timed with and without its cache.
	Local bool `json:"-"`
	// Threshold is where the arm calls a pair a duplicate. It is nil unless the scores are probabilities.
	Threshold *float64 `json:"-"`
	// Explain is nil unless the arm is a Match² model.
	Explain func(ctx context.Context, query string, document reranker.Document) (explain.Explanation, error) `json:"-"`
}

// Open makes the arm. If it NeedsEngine, the engine must have a model named as its Source.
func (s Spec) Open(ctx context.Context, engine *onnx.Engine) (Arm, error) {
	switch {
	case s.Source == Search:
		return Arm{Name: s.Name, Description: "no rerank: the order in which the candidates came"}, nil
	case s.isService():
		return s.serviceArm()
	case s.Source == CrossEncoderQuestion:
		s.Source, s.answers = crossEncoder, answersNone
	}
	return s.modelArm(ctx, engine)
}

func (s Spec) modelArm(ctx context.Context, engine *onnx.Engine) (Arm, error) {
	models, err := engine.Models(ctx)
	if err != nil {
		return Arm{}, err
	}
	model, err := reranker.FindModel(models, s.Source)
	if err != nil {
		return Arm{}, fmt.Errorf("%w; an arm may also be %s, %s, a bundle's folder such as ./%s, "+
			"or a service's address%s", err, Search, CrossEncoderQuestion, s.Source, bundle.FetchHint(s.Source))
	}
	description := fmt.Sprintf("%s model %s, %s", model.Kind, model.ID, s.reads())
	arm := Arm{Name: s.Name, Description: description, Threshold: &model.Threshold, Local: true}
	arm.Score = func(ctx context.Context, request reranker.Request) (reranker.Result, error) {
		request.Model = s.Source
		if s.answers == answersNone {
			request.Candidates = slices.Clone(request.Candidates)
			for i := range request.Candidates {
				request.Candidates[i].Answer = ""
			}
		}
		return engine.Score(ctx, request)
	}
	if model.Kind == bundle.Split && s.answers != answersNone {
		arm.Explain = func(ctx context.Context, query string, document reranker.Document) (explain.Explanation, error) {
			return explain.Of(ctx, engine, s.Source, query, document)
		}
	}
	return arm, nil
}

func (s Spec) reads() string {
	if s.answers == answersNone {
		return "on the question alone"
	}
	return "on question and answer"
}

func (s Spec) serviceArm() (Arm, error) {
	key := strings.TrimSpace(os.Getenv(s.keyVariable))
	if s.keyVariable != "" && key == "" {
		return Arm{}, fmt.Errorf("$%s is not set; put the service's key in it", s.keyVariable)
	}
	client, err := cohere.New(s.Source, s.model, key)
	if err != nil {
		return Arm{}, err
	}
	arm := Arm{Name: s.Name, Description: fmt.Sprintf("%s, %s", client, s.reads())}
	if s.scores != "" {
		arm.Threshold = new(0.5)
	}
	arm.Score = func(ctx context.Context, request reranker.Request) (result reranker.Result, err error) {
		documents := make([]any, len(request.Candidates))
		for i, candidate := range request.Candidates {
			switch s.answers {
			case answersField:
				documents[i] = reranker.Candidate{Question: candidate.Question, Answer: candidate.Answer}
			case answersNone:
				documents[i] = candidate.Question
			default:
				documents[i] = strings.TrimSpace(candidate.Question + "\n" + candidate.Answer)
			}
		}
		scores, err := client.Rerank(ctx, request.Query, documents)
		for _, score := range scores {
			result.Scores = append(result.Scores, reranker.Score{Value: score})
		}
		return result, err
	}
	return arm, nil
}
