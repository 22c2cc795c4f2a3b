package weaviate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"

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

// Put creates or replaces objects, and returns for each the reason why it was refused, or nil.
func (c *Client) Put(ctx context.Context, objects []*models.Object) ([]error, error) {
	for _, object := range objects {
		object.Tenant = c.tenant
	}
	return c.batch(ctx, "/batch/objects", map[string]any{"objects": objects}, len(objects))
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

// Update sets some properties of an object. It sends along the vectors that the changes do not concern.
// With tenants or named vectors, Weaviate would otherwise compute them again.
func (c *Client) Update(ctx context.Context, class *models.Class, id string, changes map[string]any) error {
	if len(changes) == 0 {
		return nil
	}
	change := models.Object{
		Class: class.Class, ID: strfmt.UUID(id), Tenant: c.tenant, Properties: changes, Vectors: models.Vectors{},
	}
	unconcerned := Vectorizers(class)
	for name := range changes {
		maps.DeleteFunc(unconcerned, func(vector, _ string) bool { return IsVectorized(class, vector, name) })
	}
	if len(unconcerned) > 0 {
		stored, err := c.Object(ctx, class.Class, id)
		if err != nil {
			return err
		}
		for name := range unconcerned {
			if name == "" {
				change.Vector = stored.Vector
			} else if vector, has := stored.Vectors[name]; has {
				change.Vectors[name] = vector
			}
		}
	}
	return c.rest(ctx, http.MethodPatch, objectPath(class.Class, id), change, nil)
}

// Touch is an update that changes nothing, and so shows whether the key may write.
func (c *Client) Touch(ctx context.Context, collection, id string) error {
	change := models.Object{Class: collection, ID: strfmt.UUID(id), Tenant: c.tenant}
	return c.rest(ctx, http.MethodPatch, objectPath(collection, id), change, nil)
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
	batch := make([]models.BatchReference, len(links))
	for i, link := range links {
		batch[i] = models.BatchReference{
			From: strfmt.URI(fmt.Sprintf("weaviate://localhost/%s/%s/%s", link.FromCollection, link.FromID,
				link.Reference)),
			To:     strfmt.URI(fmt.Sprintf("weaviate://localhost/%s/%s", link.ToCollection, link.ToID)),
			Tenant: c.tenant,
		}
	}
	return c.batch(ctx, "/batch/references", batch, len(links))
}
