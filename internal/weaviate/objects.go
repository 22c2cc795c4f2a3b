package weaviate

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-openapi/strfmt"
	"github.com/weaviate/weaviate/entities/models"
)

// Properties returns those of a stored object, or an error that wraps ErrNotFound. The map is not nil.
func (c *Client) Properties(ctx context.Context, collection, id string) (map[string]any, error) {
	object := struct{ Properties map[string]any }{map[string]any{}}
	err := c.rest(ctx, http.MethodGet, objectPath(collection, id)+c.query(url.Values{}), nil, &object)
	return object.Properties, err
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
	return unlessNotFound(c.rest(ctx, http.MethodDelete, objectPath(collection, id)+c.query(url.Values{}), nil, nil))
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
		stored, err := get[models.Object](ctx, c, objectPath(class.Class, id)+c.query(url.Values{"include": {"vector"}}))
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
	path := objectPath(l.FromCollection, l.FromID) + "/references/" + l.Reference + c.query(url.Values{})
	return c.rest(ctx, http.MethodDelete, path, models.SingleRef{Beacon: beacon(l.ToCollection, l.ToID)}, nil)
}
