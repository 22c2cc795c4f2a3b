package weaviate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/go-openapi/strfmt"
	"github.com/weaviate/weaviate/entities/models"
)

// Object returns a stored object with its vectors, or an error that wraps ErrNotFound.
func (c *Client) Object(ctx context.Context, collection, id string) (*models.Object, error) {
	query := url.Values{"include": {"vector"}}
	if c.tenant != "" {
		query.Set("tenant", c.tenant)
	}
	var object models.Object
	return &object, c.rest(ctx, http.MethodGet, objectPath(collection, id)+"?"+query.Encode(), nil, &object)
}

// Merge sets the properties and vectors that change holds, and leaves the object's other properties alone.
func (c *Client) Merge(ctx context.Context, change models.Object) error {
	change.Tenant = c.tenant
	return c.rest(ctx, http.MethodPatch, objectPath(change.Class, string(change.ID)), change, nil)
}

func objectPath(collection, id string) string {
	return "/objects/" + collection + "/" + url.PathEscape(id)
}

// Link is one entry of a reference property.
type Link struct {
	FromCollection, FromID, Reference string
	ToCollection, ToID                string
}

// AddLinks appends to references, and returns for each link the reason why it was refused, or nil.
func (c *Client) AddLinks(ctx context.Context, links []Link) ([]error, error) {
	if len(links) == 0 {
		return nil, nil
	}
	batch := make([]models.BatchReference, len(links))
	for i, link := range links {
		batch[i] = models.BatchReference{
			From:   strfmt.URI(fmt.Sprintf("weaviate://localhost/%s/%s/%s", link.FromCollection, link.FromID, link.Reference)),
			To:     strfmt.URI(fmt.Sprintf("weaviate://localhost/%s/%s", link.ToCollection, link.ToID)),
			Tenant: c.tenant,
		}
	}
	var results []models.BatchReferenceResponse
	if err := c.rest(ctx, http.MethodPost, "/batch/references", batch, &results); err != nil {
		return nil, err
	}
	if len(results) != len(links) {
		return nil, fmt.Errorf("%s confirmed %d of %d links", c.url, len(results), len(links))
	}
	refusals := make([]error, len(links))
	for i, outcome := range results {
		if outcome.Result != nil && outcome.Result.Errors != nil {
			refusals[i] = errors.New(messagesOf(outcome.Result.Errors))
		}
	}
	return refusals, nil
}
