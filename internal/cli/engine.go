package cli

import (
	"match2/internal/bundle"
	"match2/internal/bundle/fetch"
	"match2/onnx"
	"match2/reranker"
)

// openEngine opens the local models, after fetching whatever they still lack.
func (c *invocation) openEngine() (*onnx.Engine, error) {
	if err := c.fetchMissing(); err != nil {
		return nil, err
	}
	return onnx.Open(c.engine)
}

func (c *invocation) fetcher() fetch.Fetcher {
	return fetch.Fetcher{Home: bundle.Home(c.env.Home), From: c.env.FetchFrom, Progress: c.status.Out}
}

func (c *invocation) fetchMissing() error {
	err := c.fetcher().Needed(c.ctx, c.env.Library == "", nil)
	if err == nil || c.ctx.Err() != nil {
		return err
	}
	// A machine without a network must still start if its default model can score.
	if b, openErr := bundle.Home(c.env.Home).Open(reranker.DefaultModel); openErr == nil && b.Fetched() {
		c.warn(err)
		return nil
	}
	return err
}

// fetchForFolder gets the weights of a bundle that is not installed, and so is unknown to match2 fetch.
func (c *invocation) fetchForFolder(folder string) error {
	opened, err := bundle.Home(c.env.Home).OpenFolder(folder, folder)
	if err != nil {
		return err
	}
	return c.fetcher().Pretrained(c.ctx, opened)
}
