package collection

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/google/uuid"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
)

// Under RBAC, Weaviate shortens its lists to what a key may see, without a word. But it authorizes a request
// before it looks anything up, so asking for something that does not exist shows a right, and changes nothing.
const absentName = "Match2ChecksItsRights"

// denial returns the error of such a request, unless that only says that nothing is there.
func denial(err error) error {
	if errors.Is(err, weaviate.ErrNoCollection) || errors.Is(err, weaviate.ErrNotFound) ||
		errors.Is(err, weaviate.ErrRefused) {
		return nil
	}
	return err
}

// CheckSeesAll returns an error if collections may be hidden from the key. GraphQL is closed to such a key.
func CheckSeesAll(ctx context.Context, client *weaviate.Client) error {
	if _, err := client.Collection(ctx, absentName); denial(err) != nil {
		return fmt.Errorf("a check for read_collections on all collections failed: %w", err)
	}
	return nil
}

// checkMayRead returns an error if the key may not read objects, in the client's tenant.
func checkMayRead(ctx context.Context, client *weaviate.Client, class *models.Class) error {
	_, err := client.Object(ctx, class.Class, uuid.NewString())
	return denial(err)
}

// checkMayWrite returns an error if the key may not change objects, in the client's tenant.
func checkMayWrite(ctx context.Context, client *weaviate.Client, class *models.Class) error {
	err := client.Touch(ctx, class.Class, uuid.NewString())
	if denial(err) != nil {
		return fmt.Errorf("a check for update_data on %s failed: %w", class.Class, err)
	}
	return nil
}

// Tenants is the client's Tenants, except that it refuses a list from which the key's rights seem to hide some.
// A run over the rest would pass for complete, and a hidden tenant that is inactive would be woken.
func Tenants(
	ctx context.Context, client *weaviate.Client, class *models.Class, linked ...*models.Class,
) (weaviate.Tenants, error) {
	tenants, err := client.Tenants(ctx, class, linked...)
	if err != nil || !weaviate.IsMultiTenant(class) {
		return tenants, err
	}
	if client.Tenant() == "" {
		if err := checkMayRead(ctx, client.AsTenant(absentName), class); err != nil {
			return weaviate.Tenants{}, fmt.Errorf("without --tenant, read_data is needed on all tenants of %s: %w",
				class.Class, err)
		}
	}
	if err := checkListed(class, tenants); err != nil {
		return weaviate.Tenants{}, err
	}
	for _, other := range linked {
		listed, err := client.AsTenant("").Tenants(ctx, other)
		if err == nil {
			err = checkListed(other, listed)
		}
		if err != nil {
			return weaviate.Tenants{}, err
		}
	}
	return tenants, nil
}

func checkListed(class *models.Class, tenants weaviate.Tenants) error {
	if len(tenants.Active)+len(tenants.Inactive) == 0 {
		return fmt.Errorf("%s has no tenant that this key may see; add one, or give the key read_tenants", class.Class)
	}
	return nil
}

// Rehearse reads the first active tenant's first page, and checks that the key may write to the class there.
// It comes before a property is added, because Weaviate can never remove one.
func Rehearse[Page any](ctx context.Context, tenants weaviate.Tenants, class *models.Class,
	pages func(*weaviate.Client) iter.Seq2[Page, error],
) error {
	if len(tenants.Active) == 0 {
		return nil
	}
	client := tenants.Active[0]
	for _, err := range pages(client) {
		if err != nil {
			return client.InTenant(err)
		}
		break
	}
	return checkMayWrite(ctx, client, class)
}
