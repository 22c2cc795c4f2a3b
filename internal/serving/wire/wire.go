// Package wire is the format of POST /v2/rerank: Cohere's, with a few fields of our own. The service, the remote
// scorer and the client for other services share it. It imports nothing of ours, as package reranker imports it.
//
// Nodes and scorers of different releases talk to each other during an upgrade. So fields are only ever added, a
// reader passes over those that it does not know, and an absent field means what the releases before it did.
package wire

// Path is the route that speaks this format.
const Path = "/v2/rerank"

// Request asks for a ranking. Documents is a list, of which each sender and reader has a type of its own.
type Request[Documents any] struct {
	Model     string    `json:"model,omitempty"`
	Query     string    `json:"query"`
	Documents Documents `json:"documents"`
	TopN      *int      `json:"top_n,omitempty"`

	// These are ours, and as in reranker.Request.
	Background bool   `json:"background,omitempty"`
	Tenant     string `json:"tenant,omitempty"`
	// WordingOf has reranker.Candidate's field for each document. It is not in them, because a scorer refuses a key that it
	// does not know there. One that passes over it reads each wording as a question, which is right for its models.
	WordingOf []string `json:"wording_of,omitempty"`
}

// Reply is a ranking, best first. Stats is reranker.Stats, for those who read them.
type Reply[Stats any] struct {
	ID      string      `json:"id"`
	Model   string      `json:"model"`
	Results []Result    `json:"results"`
	Usage   Usage       `json:"usage"`
	Meta    Meta[Stats] `json:"meta"`
}

// Result is one document's place in a ranking.
type Result struct {
	Index      int      `json:"index"`
	Score      *float64 `json:"relevance_score"` // nil only in a faulty reply
	AnswerUsed bool     `json:"answer_used"`
	Cut        []string `json:"cut,omitempty"`      // as reranker.Cut names them
	Wording    string   `json:"wording,omitempty"`  // as in reranker.Ranked
	Document   any      `json:"document,omitempty"` // if the request asked for it back
}

// Usage counts the tokens that were encoded. The clients of Jina, vLLM and Infinity demand it.
type Usage struct {
	PromptTokens int `json:"prompt_tokens"`
	TotalTokens  int `json:"total_tokens"`
}

// Meta says what a ranking took.
type Meta[Stats any] struct {
	MissingAnswers int   `json:"missing_answers"`
	Stats          Stats `json:"stats"`
	// ModelID lets a caller that divides a list among replicas see that all scored with the same model.
	ModelID string `json:"model_id,omitempty"`
}

// Refusal is the body of every status but 200. Cohere's clients read Message, and Weaviate's transformers modules Error.
type Refusal struct {
	Message string `json:"message"`
	Error   string `json:"error"`
}
