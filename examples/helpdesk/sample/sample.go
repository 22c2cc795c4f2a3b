// Package sample holds the model-written export of a help desk, for match2 demo, match2 gpu and the tests.
package sample

import (
	"bytes"
	"context"
	"embed"
	"iter"

	"match2/internal/dataset/archive"
)

// The files in FS.
const (
	Archive = "tickets.jsonl"
	Queries = "new-tickets.csv"
)

// FS holds the archive, and new tickets that are labelled with their duplicates in it.
//
//go:embed tickets.jsonl new-tickets.csv
var FS embed.FS

// Questions yields the archive's tickets as match2 import reads them.
func Questions(ctx context.Context) iter.Seq2[archive.Question, error] {
	content, _ := FS.ReadFile(Archive) // It is embedded.
	return archive.Read(ctx, "-", bytes.NewReader(content), archive.Options{})
}
