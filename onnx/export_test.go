package onnx

import (
	"context"

	"match2/internal/backstage"
	"match2/internal/store"
	"match2/internal/warming"
)

func (e *Engine) StoreStats() store.Stats { return backstage.EngineOf(e).StoreStats() }

func (e *Engine) Warm(ctx context.Context, request backstage.WarmRequest) ([]warming.Report, error) {
	return backstage.EngineOf(e).Warm(ctx, request)
}
