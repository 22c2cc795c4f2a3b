package bundle

import (
	"fmt"

	"match2/reranker"
)

// The built-in bundles that make sentence vectors. The last encoder of each is pretrained, and never tuned.
const (
	EnglishVectors = "match2-v1"
	Multilingual   = "match2-multilingual"
)

const (
	vectorWidth  = 384
	vectorTokens = 254 // with the special tokens, the length that all-MiniLM-L6-v2 was published for
)

// Vectors returns a bundle of the one encoder that makes a model's sentence vectors. Collections hold them,
// so neither a retraining, nor an installed bundle, nor MATCH2_PRECISION may change it.
func (h Home) Vectors(model string) (*Bundle, error) {
	if model != EnglishVectors && model != Multilingual {
		return nil, fmt.Errorf("%w: sentence vectors come from %s or %s, not %q",
			reranker.ErrInvalid, EnglishVectors, Multilingual, model)
	}
	b, err := h.openBuiltIn(model)
	if err != nil {
		return nil, err
	}
	b = b.In(Float32)
	b.Encoders = b.Encoders[len(b.Encoders)-1:]
	e, pooled := &b.Encoders[0], []Feature{{Name: "pooled", Width: vectorWidth}}
	e.Ignore, e.Questions, e.Answers = nil, InputSpec{Tokens: vectorTokens, Features: pooled}, InputSpec{}
	return b, nil
}
