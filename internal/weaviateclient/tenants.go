package weaviateclient

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"
)

// AsTenant returns a client for another tenant, or for none.
func (c *Client) AsTenant(tenant string) *Client {
	other := *c
	other.tenant = tenant
	return &other
}

// PerTenant returns the clients that together reach a collection: c itself if there are no tenants, else
// one for c's tenant or for each. Inactive tenants are only named, because a request might load them.
func (c *Client) PerTenant(ctx context.Context, class *models.Class) (active []*Client, inactive []string, err error) {
	if !IsMultiTenant(class) {
		return []*Client{c}, nil, c.CheckTenancy(class)
	}
	var tenants []models.Tenant
	if err := c.rest(ctx, http.MethodGet, "/schema/"+class.Class+"/tenants", nil, &tenants); err != nil {
		return nil, nil, err
	}
	slices.SortFunc(tenants, func(a, b models.Tenant) int { return strings.Compare(a.Name, b.Name) })
	for _, tenant := range tenants {
		switch {
		case c.tenant != "" && tenant.Name != c.tenant:
		case tenant.ActivityStatus == models.TenantActivityStatusHOT || tenant.ActivityStatus == models.TenantActivityStatusACTIVE:
			active = append(active, c.AsTenant(tenant.Name))
		default:
			inactive = append(inactive, tenant.Name)
		}
	}
	if c.tenant != "" && len(active)+len(inactive) == 0 {
		return nil, nil, fmt.Errorf("%s has no tenant %q that this key may see; check --tenant", class.Class, c.tenant)
	}
	return active, inactive, nil
}

// EachTenant visits PerTenant's clients until one fails, and reports each inactive tenant to skipped.
func (c *Client) EachTenant(ctx context.Context, class *models.Class, skipped func(error), visit func(*Client) error) error {
	active, inactive, err := c.PerTenant(ctx, class)
	if err != nil {
		return err
	}
	for _, name := range inactive {
		skipped(InactiveError(class, name))
	}
	for _, client := range active {
		if err := visit(client); err != nil {
			return client.InTenant(err)
		}
	}
	return nil
}

// InactiveError says that a tenant was left out, and what to do.
func InactiveError(class *models.Class, tenant string) error {
	return fmt.Errorf("the tenant %s of %s is not active; activate it, and run this again with --tenant %[1]s", tenant, class.Class)
}

// InTenant puts the client's tenant, if it has one, in front of an error.
func (c *Client) InTenant(err error) error {
	if c.tenant == "" {
		return err
	}
	return fmt.Errorf("tenant %s: %w", c.tenant, err)
}
