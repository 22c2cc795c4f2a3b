package weaviate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-openapi/strfmt"
	"github.com/weaviate/weaviate/entities/models"
)

// Object returns a stored object with its vectors, or an error that wraps ErrNotFound.
func (c *Client) Object(ctx context.Context, collection, id string) (*models.Object, error) {
	var object models.Object
	path := objectPath(collection, id) + c.query(url.Values{"include": {"vector"}})
	return &object, c.rest(ctx, http.MethodGet, path, nil, &object)
}

// Properties is Object without the vectors. The map is not nil.
func (c *Client) Properties(ctx context.Context, collection, id string) (map[string]any, error) {
	object := struct{ Properties map[string]any }{map[string]any{}}
	err := c.rest(ctx, http.MethodGet, objectPath(collection, id)+c.query(url.Values{}), nil, &object)
	return object.Properties, err
}

// Read returns a stored object in the shape of a GraphQL result, but with beacons in its references.
// It returns nil for an object that does not exist.
func (c *Client) Read(ctx context.Context, collection, id string) (Object, error) {
	properties, err := c.Properties(ctx, collection, id)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return storedObject{ID: id, Properties: properties}.asResult(), nil
}

// query adds the tenant.
func (c *Client) query(values url.Values) string {
	if c.tenant != "" {
		values.Set("tenant", c.tenant)
	}
	return "?" + values.Encode()
}

// Delete removes an object, if it is there.
func (c *Client) Delete(ctx context.Context, collection, id string) error {
	err := c.rest(ctx, http.MethodDelete, objectPath(collection, id)+c.query(url.Values{}), nil, nil)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// SetLinks replaces the beacons of one reference property.
func (c *Client) SetLinks(ctx context.Context, collection, id, reference string, beacons []string) error {
	links := models.MultipleRef{}
	for _, beacon := range beacons {
		links = append(links, &models.SingleRef{Beacon: strfmt.URI(beacon)})
	}
	path := objectPath(collection, id) + "/references/" + reference + c.query(url.Values{})
	return c.rest(ctx, http.MethodPut, path, links, nil)
}

// Merge sets the properties and vectors that change holds, and leaves the object's other properties alone.
func (c *Client) Merge(ctx context.Context, change models.Object) error {
	change.Tenant = c.tenant
	return c.rest(ctx, http.MethodPatch, objectPath(change.Class, string(change.ID)), change, nil)
}

// Update is Merge with the vectors that the changes do not concern sent along.
// With tenants or named vectors, Weaviate would otherwise compute them again.
func (c *Client) Update(ctx context.Context, class *models.Class, id string, changes map[string]any) error {
	if len(changes) == 0 {
		return nil
	}
	change := models.Object{Class: class.Class, ID: strfmt.UUID(id), Properties: changes, Vectors: models.Vectors{}}
	unconcerned := slices.DeleteFunc(slices.Collect(maps.Keys(Vectorizers(class))), func(vector string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(changes)), func(name string) bool {
			return IsVectorized(class, vector, name)
		})
	})
	if len(unconcerned) > 0 {
		stored, err := c.Object(ctx, class.Class, id)
		if err != nil {
			return err
		}
		for _, name := range unconcerned {
			if name == "" {
				change.Vector = stored.Vector
			} else if vector, has := stored.Vectors[name]; has {
				change.Vectors[name] = vector
			}
		}
	}
	return c.Merge(ctx, change)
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
			From: strfmt.URI(fmt.Sprintf("weaviate://localhost/%s/%s/%s", link.FromCollection, link.FromID,
				link.Reference)),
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
