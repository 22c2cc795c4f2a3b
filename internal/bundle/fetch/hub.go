package fetch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"match2/internal/bundle"
)

// Pretrained installs the files that a bundle takes from the Hugging Face hub.
func (f Fetcher) Pretrained(ctx context.Context, b *bundle.Bundle) error {
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	root := cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"), filepath.Join(hubHome(), "hub"))
	for _, encoder := range b.Encoders {
		model := encoder.Pretrained
		cache := filepath.Join(root, "models--"+strings.ReplaceAll(model.Repository, "/", "--"))
		download := func(ctx context.Context, name string, pin bundle.File) (io.ReadCloser, error) {
			if cached, err := findIn(cache, pin); err == nil {
				return cached, nil
			}
			if isSet("HF_HUB_OFFLINE") {
				return nil, fmt.Errorf("HF_HUB_OFFLINE is set, and %s lacks the file", cache)
			}
			return get(ctx, fmt.Sprintf("%s/%s/resolve/%s/%s", hub, model.Repository, model.Revision, name))
		}
		if err := f.ensure(ctx, model.Repository, f.Home.PretrainedFolder(model), model.Files, download); err != nil {
			return err
		}
	}
	return nil
}

// hubHome is where the hub's own tools keep their token and their cache.
func hubHome() string {
	home, _ := os.UserHomeDir() // Without one, nothing is found there.
	caches := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	return cmp.Or(os.Getenv("HF_HOME"), filepath.Join(caches, "huggingface"))
}

// hubToken is HF_TOKEN, else the one that `hf auth login` saved, if any.
func hubToken() string {
	if token := strings.TrimSpace(os.Getenv("HF_TOKEN")); token != "" || isSet("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		return token
	}
	saved, _ := os.ReadFile(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(hubHome(), "token")))
	return strings.TrimSpace(string(saved))
}

// isSet reads a switch as the hub's own tools do.
func isSet(variable string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv(variable)))
}
