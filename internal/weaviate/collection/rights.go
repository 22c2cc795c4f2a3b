package collection

import (
	"context"
	"errors"
	"fmt"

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
	_, err := client.Properties(ctx, class.Class, uuid.NewString())
	return denial(err)
}

// CheckMayWrite returns an error if the key may not change objects, in the client's tenant.
func CheckMayWrite(ctx context.Context, client *weaviate.Client, class *models.Class) error {
	if err := client.Touch(ctx, class.Class, uuid.NewString()); denial(err) != nil {
		return fmt.Errorf("a check for update_data on %s failed: %w", class.Class, err)
	}
	return nil
}
