package bench

import (
	"match2/internal/bundle"
	"match2/internal/dataset/archive"
	"match2/internal/wordpiece"
)

// storedBytes returns the mean size of the encodings of an answered question, less keys and headers.
func storedBytes(model *bundle.Bundle, questions []archive.Question) (float64, error) {
	content, err := model.Read(bundle.Tokenizer)
	if err != nil {
		return 0, err
	}
	tokenizer, err := wordpiece.Parse(content)
	if err != nil {
		return 0, err
	}
	total, answered := 0, 0
	for _, question := range questions {
		if question.Answer == "" {
			continue
		}
		answered++
		title, _ := tokenizer.Encode(question.Title, model.Tokens.Question)
		answer, _ := tokenizer.Encode(question.Answer, model.Tokens.Answer)
		for _, feature := range model.Features {
			total += feature.Bytes(len(title)) + feature.Bytes(len(answer))
		}
	}
	return float64(total) / float64(answered), nil
}
