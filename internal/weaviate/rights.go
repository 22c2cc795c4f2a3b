package weaviate

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-openapi/strfmt"
	"github.com/google/uuid"
	"github.com/weaviate/weaviate/entities/models"
)

// Under RBAC, Weaviate shortens its lists to what a key may see, without a word. But it authorizes a request
// before it looks anything up, so asking for something that does not exist shows a right, and changes nothing.
const absentName = "Match2ChecksItsRights"

// checkRight sends such a request. It returns no error if the reply only says that nothing is there.
func (c *Client) checkRight(ctx context.Context, right, method, path string, body any) error {
	err := c.rest(ctx, method, path, body, nil)
	if err == nil || errors.Is(err, ErrNotFound) || errors.Is(err, ErrRefused) {
		return nil
	}
	return fmt.Errorf("a check for %s failed: %w", right, err)
}

// CheckSeesAll returns an error if collections may be hidden from the key. GraphQL is closed to such a key.
func (c *Client) CheckSeesAll(ctx context.Context) error {
	return c.checkRight(ctx, "read_collections on all collections", http.MethodGet, "/schema/"+absentName, nil)
}

// CheckMayRead returns an error if the key may not read objects, in the client's tenant.
func (c *Client) CheckMayRead(ctx context.Context, collection string) error {
	path := c.objectPath(collection, uuid.NewString())
	return c.checkRight(ctx, "read_data on "+collection, http.MethodGet, path, nil)
}

// CheckMayReadAllTenants is CheckMayRead for every tenant.
func (c *Client) CheckMayReadAllTenants(ctx context.Context, collection string) error {
	return c.AsTenant(absentName).CheckMayRead(ctx, collection)
}

// CheckMayWrite returns an error if the key may not change objects, in the client's tenant.
func (c *Client) CheckMayWrite(ctx context.Context, collection string) error {
	id := uuid.NewString()
	change := models.Object{Class: collection, ID: strfmt.UUID(id), Tenant: c.tenant}
	return c.checkRight(ctx, "update_data on "+collection, http.MethodPatch, c.objectPath(collection, id), change)
}
