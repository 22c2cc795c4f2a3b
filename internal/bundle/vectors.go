package bundle

// The built-in bundles that make sentence vectors. The last encoder of each is pretrained, and never tuned.
const (
	EnglishVectors = "match2-v1"
	Multilingual   = "match2-multilingual"
)

const (
	vectorWidth  = 384
	vectorTokens = 254 // with the special tokens, the length that all-MiniLM-L6-v2 was published for
)

// Vectors returns the encoder of a model's sentence vectors. Collections hold them, so neither a retraining,
// nor an installed bundle, nor MATCH2_PRECISION may change it.
func (h Home) Vectors(model string) (Encoder, error) {
	b, err := h.openBuiltIn(model)
	if err != nil {
		return Encoder{}, err
	}
	e := b.In(Float32).Encoders[len(b.Encoders)-1]
	pooled := []Feature{{Name: "pooled", Width: vectorWidth}}
	e.Ignore, e.Questions, e.Answers = nil, InputSpec{Tokens: vectorTokens, Features: pooled}, InputSpec{}
	return e, b.CheckRequested()
}
