package weaviate

import (
	"context"
	"fmt"
	"net/http"

	"github.com/weaviate/weaviate/entities/models"
)

// AsTenant returns a client for another tenant, or for none.
func (c *Client) AsTenant(tenant string) *Client {
	other := *c
	other.tenant = tenant
	return &other
}

// InTenant puts the client's tenant, if it has one, in front of an error.
func (c *Client) InTenant(err error) error {
	if c.tenant == "" {
		return err
	}
	return fmt.Errorf("tenant %s: %w", c.tenant, err)
}

// CheckTenancy returns an error unless the client has a tenant exactly if the collection needs one.
func (c *Client) CheckTenancy(class *models.Class) error {
	switch multiTenant := IsMultiTenant(class); {
	case multiTenant && c.tenant == "":
		return fmt.Errorf("the collection %s has tenants; name one with --tenant", class.Class)
	case !multiTenant && c.tenant != "":
		return fmt.Errorf("the collection %s has no tenants; leave out --tenant, or use another --collection",
			class.Class)
	}
	return nil
}

// HasTenant says whether a collection has the client's tenant.
func (c *Client) HasTenant(ctx context.Context, collection string) (bool, error) {
	err := c.rest(ctx, http.MethodHead, "/schema/"+collection+"/tenants/"+c.tenant, nil, nil)
	return err == nil, unlessNotFound(err)
}

// EnsureTenant adds the client's tenant to a collection that lacks it.
func (c *Client) EnsureTenant(ctx context.Context, collection string) error {
	if exists, err := c.HasTenant(ctx, collection); exists || err != nil {
		return err
	}
	return c.rest(ctx, http.MethodPost, "/schema/"+collection+"/tenants", []models.Tenant{{Name: c.tenant}}, nil)
}

// TenantActivity says of each tenant that the key may see whether it is active.
func (c *Client) TenantActivity(ctx context.Context, collection string) (map[string]bool, error) {
	tenants, err := get[[]models.Tenant](ctx, c, "/schema/"+collection+"/tenants")
	active := map[string]bool{}
	for _, tenant := range tenants {
		active[tenant.Name] = tenant.ActivityStatus == models.TenantActivityStatusHOT ||
			tenant.ActivityStatus == models.TenantActivityStatusACTIVE
	}
	return active, err
}
