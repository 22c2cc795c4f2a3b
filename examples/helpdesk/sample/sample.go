// Package sample holds the model-written export of a help desk, for match2 demo.
package sample

import "embed"

// The files in FS.
const (
	Archive = "tickets.jsonl"
	Queries = "new-tickets.csv"
)

// FS holds the archive, and new tickets that are labelled with their duplicates in it.
//
//go:embed tickets.jsonl new-tickets.csv
var FS embed.FS
