package fetch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"match2/internal/bundle"
)

// Pretrained installs the files that a bundle takes from the Hugging Face hub.
func (f Fetcher) Pretrained(ctx context.Context, b *bundle.Bundle) error {
	for _, encoder := range b.Encoders {
		if err := f.fromHub(ctx, encoder.Pretrained); err != nil {
			return err
		}
	}
	return nil
}

func (f Fetcher) fromHub(ctx context.Context, model bundle.Pretrained) error {
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	for _, name := range slices.Sorted(maps.Keys(model.Files)) {
		url := fmt.Sprintf("%s/%s/resolve/%s/%s", hub, model.Repository, model.Revision, name)
		download := func(ctx context.Context) (io.ReadCloser, error) { return get(ctx, url) }
		path := filepath.Join(f.Home.PretrainedFolder(model), name)
		if err := f.ensure(ctx, name+" of "+model.Repository, path, model.Files[name], download); err != nil {
			return err
		}
	}
	return nil
}
