package cohere

import "match2/reranker"

// Path is the route that speaks this format.
const Path = "/v2/rerank"

// Request asks for a ranking. Documents is a list, whose type differs between the client and the service.
type Request[Documents any] struct {
	Model     string    `json:"model,omitempty"`
	Query     string    `json:"query"`
	Documents Documents `json:"documents"`
	TopN      *int      `json:"top_n,omitempty"`

	// These two are our additions, and as in reranker.Request.
	Background bool   `json:"background,omitempty"`
	Tenant     string `json:"tenant,omitempty"`
}

// Reply is a ranking, best first.
type Reply struct {
	ID      string   `json:"id"`
	Model   string   `json:"model"`
	Results []Result `json:"results"`
	Usage   Usage    `json:"usage"`
	Meta    Meta     `json:"meta"`
}

// Result is one document's result in a ranking.
type Result struct {
	Index      int      `json:"index"`
	Score      *float64 `json:"relevance_score"` // nil only in a faulty reply
	AnswerUsed bool     `json:"answer_used"`
	Cut        []string `json:"cut,omitempty"`      // as reranker.Cut names them
	Wording    string   `json:"wording,omitempty"`  // as in reranker.Ranked
	Passage    string   `json:"passage,omitempty"`  // as in reranker.Ranked
	Document   any      `json:"document,omitempty"` // if the request asked for it back
}

// Usage counts the tokens that were encoded. The clients of Jina, vLLM and Infinity require it.
type Usage struct {
	PromptTokens int `json:"prompt_tokens"`
	TotalTokens  int `json:"total_tokens"`
}

// Meta says what a ranking took.
type Meta struct {
	MissingAnswers int            `json:"missing_answers"`
	Stats          reranker.Stats `json:"stats"`
	ModelID        string         `json:"model_id,omitempty"`
}

// Refusal is the body of every status but 200.
// Cohere's clients read Message, and Weaviate's transformers modules read Error.
type Refusal struct {
	Message string `json:"message"`
	Error   string `json:"error"`
}
