package onnx

import (
	"context"

	"match2/reranker"
)

// Warm implements reranker.Warmer.
func (e *Engine) Warm(ctx context.Context, request reranker.WarmRequest) ([]reranker.WarmReport, error) {
	before := e.StoreStats()
	scope := reranker.Scope{Tenant: request.Tenant}
	err := e.Encode(ctx, reranker.EncodeRequest{Scope: scope, Models: request.Models, Candidates: request.Candidates})
	after := e.StoreStats()
	return []reranker.WarmReport{{
		Texts: len(request.Candidates), Encoded: int(after.Written - before.Written),
		Bytes: after.Bytes - before.Bytes, Room: after.Limit, OnDisk: after.Folder != "",
	}}, err
}
