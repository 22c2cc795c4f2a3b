package weaviate

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-openapi/strfmt"
	"github.com/weaviate/weaviate/entities/models"

	"match2/schema"
)

// Properties returns those of a stored object, or an error that wraps ErrNotFound. The map is not nil.
func (c *Client) Properties(ctx context.Context, collection, id string) (map[string]any, error) {
	object := struct{ Properties map[string]any }{map[string]any{}}
	err := c.rest(ctx, http.MethodGet, c.objectPath(collection, id), nil, &object)
	return object.Properties, err
}

func (c *Client) objectPath(collection, id string, below ...string) string {
	path := append([]string{"/objects", collection, url.PathEscape(id)}, below...)
	return strings.Join(path, "/") + c.query()
}

// query starts a URL's query, so that further parameters can follow with &.
func (c *Client) query() string {
	if c.tenant == "" {
		return "?"
	}
	return "?tenant=" + url.QueryEscape(c.tenant)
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
	return unlessNotFound(c.rest(ctx, http.MethodDelete, c.objectPath(collection, id), nil, nil))
}

// SetLinks replaces the beacons of one reference property.
func (c *Client) SetLinks(ctx context.Context, collection, id, reference string, beacons []string) error {
	links := models.MultipleRef{}
	for _, beacon := range beacons {
		links = append(links, &models.SingleRef{Beacon: strfmt.URI(beacon)})
	}
	return c.rest(ctx, http.MethodPut, c.objectPath(collection, id, "references", reference), links, nil)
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
	unconcerned := Vectors(class)
	for name := range changes {
		property := schema.Property(class, name)
		unconcerned = slices.DeleteFunc(unconcerned, func(v Vector) bool { return v.Reads(property) })
	}
	if len(unconcerned) > 0 {
		stored, err := get[models.Object](ctx, c, c.objectPath(class.Class, id)+"&include=vector")
		if err != nil {
			return err
		}
		for _, v := range unconcerned {
			if v.Name == "" {
				change.Vector = stored.Vector
			} else if vector, has := stored.Vectors[v.Name]; has {
				change.Vectors[v.Name] = vector
			}
		}
	}
	return c.rest(ctx, http.MethodPatch, c.objectPath(class.Class, id), change, nil)
}

// Link is one entry of a reference property.
type Link struct {
	FromCollection, FromID, Reference string
	ToCollection, ToID                string
}

func beacon(path ...string) strfmt.URI {
	return strfmt.URI("weaviate://localhost/" + strings.Join(path, "/"))
}

// AddLinks appends to references, and returns for each link the reason why it was refused, or nil.
func (c *Client) AddLinks(ctx context.Context, links []Link) ([]error, error) {
	batch := make([]models.BatchReference, len(links))
	for i, l := range links {
		batch[i] = models.BatchReference{
			From: beacon(l.FromCollection, l.FromID, l.Reference), To: beacon(l.ToCollection, l.ToID), Tenant: c.tenant,
		}
	}
	return c.batch(ctx, "/batch/references", batch, len(links))
}

// RemoveLink leaves the reference's other links alone, even one that is added meanwhile.
func (c *Client) RemoveLink(ctx context.Context, l Link) error {
	path := c.objectPath(l.FromCollection, l.FromID, "references", l.Reference)
	return c.rest(ctx, http.MethodDelete, path, models.SingleRef{Beacon: beacon(l.ToCollection, l.ToID)}, nil)
}
