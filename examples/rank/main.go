// Rank orders a few archived questions by how likely each is to be a duplicate of a new one, without Weaviate.
//
// Run `match2 fetch` once, and then:
//
//	go run ./examples/rank "I cannot remember my password"
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"match2/onnx"
	"match2/reranker"
)

var archive = []reranker.Document{
	{Question: "Where can I download my invoice?", Answers: []string{"Open Billing, and choose the month."}},
	{Question: "How do I reset my password?", Answers: []string{"Choose Forgot password on the login page."}},
	{Question: "Can I change the delivery address of an order?"},
}

func main() {
	if err := rank(context.Background(), strings.Join(os.Args[1:], " "), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func rank(ctx context.Context, question string, out io.Writer) error {
	// Open an engine once, and share it.
	// The zero Config finds the fetched models; CacheBytes would speed up further queries.
	engine, err := onnx.Open(onnx.Config{})
	if err != nil {
		return err
	}
	defer engine.Close()

	ranking, err := reranker.Rank(ctx, engine, reranker.Query{Text: question}, archive)
	if err != nil {
		return err
	}
	for _, result := range ranking.Results {
		fmt.Fprintf(out, "%.2f  %s\n", result.Score, archive[result.Index].Question)
	}
	return nil
}
