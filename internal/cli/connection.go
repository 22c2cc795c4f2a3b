package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
)

const (
	urlVariable       = "MATCH2_WEAVIATE_URL"
	apiKeyVariable    = "MATCH2_WEAVIATE_API_KEY"
	defaultURL        = "http://127.0.0.1:8080"
	defaultCollection = "Question"
)

// connectionFlags are the flags of every command that talks to Weaviate.
type connectionFlags struct {
	url, apiKey, collection, tenant string
	onRetry                         func(note string) // Set by the commands whose requests are retried.
}

func (c *connectionFlags) register(command *cobra.Command) {
	// The variables are not the flags' defaults, which the help would print.
	flags := command.Flags()
	flags.StringVar(&c.url, "url", "", "Weaviate's address (default $"+urlVariable+", else "+defaultURL+")")
	flags.StringVar(&c.apiKey, "api-key", "",
		"Weaviate API key (default $"+apiKeyVariable+", which other users cannot see)")
	flags.StringVar(&c.collection, "collection", defaultCollection, "collection of questions")
	flags.StringVar(&c.tenant, "tenant", "", "tenant, in a multi-tenant collection")
}

func (c *connectionFlags) address() string { return cmp.Or(c.url, os.Getenv(urlVariable), defaultURL) }

func (c *connectionFlags) client() (*weaviate.Client, error) {
	if _, err := weaviate.CollectionName(c.collection); err != nil {
		return nil, usageError(err)
	}
	client, err := weaviate.New(weaviate.Config{
		URL:     c.address(),
		APIKey:  cmp.Or(c.apiKey, os.Getenv(apiKeyVariable)),
		Tenant:  c.tenant,
		OnRetry: c.onRetry,
	})
	if err != nil {
		return nil, usageError(err)
	}
	return client, nil
}

func (c *connectionFlags) open(ctx context.Context, options collection.Options) (*collection.Searcher, error) {
	client, err := c.client()
	if err != nil {
		return nil, err
	}
	return collection.Open(ctx, client, c.collection, options)
}

// nodes returns a client for --url, and then one for each address given with --node.
func (c connectionFlags) nodes(others []string) (nodes []*weaviate.Client, _ error) {
	for _, c.url = range append([]string{c.url}, others...) {
		node, err := c.client()
		if err != nil && nodes != nil {
			return nil, fmt.Errorf("--node: %w", err)
		} else if err != nil {
			return nil, err
		}
		nodes = append(nodes, node)
	}
	return nodes, nil
}
