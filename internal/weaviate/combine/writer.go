package combine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/go-openapi/strfmt"
	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
)

// writer sets one property with a PATCH, which Weaviate merges under the object's lock.
//
// Vectors are the hard part. Those without a vectorizer stay by themselves. The others are computed
// anew unless they are sent along, except the unnamed vector of a collection without tenants.
// Weaviate has no conditional write, so a vector that is sent along can undo that of an edit
// made a moment before. Hence each is read just before the write, and the object again after it.
type writer struct {
	class       *models.Class
	property    string
	vectorizers map[string]string
	sendVectors atomic.Bool
}

func newWriter(class *models.Class, property string) *writer {
	w := &writer{class: class, property: property, vectorizers: weaviate.Vectorizers(class)}
	w.sendVectors.Store(weaviate.IsMultiTenant(class) || len(class.VectorConfig) > 0)
	return w
}

// write stores a text, or removes it if value is nil.
func (w *writer) write(ctx context.Context, client *weaviate.Client, id string, value any) error {
	merge := func(vectors models.Object, value any) error {
		vectors.Class, vectors.ID, vectors.Properties = w.class.Class, strfmt.UUID(id), map[string]any{w.property: value}
		return client.Merge(ctx, vectors)
	}
	if len(w.vectorizers) == 0 {
		return merge(models.Object{}, value)
	}
	before, err := client.Object(ctx, w.class.Class, id)
	if err != nil {
		return err
	}
	var sent models.Object
	sending := w.sendVectors.Load()
	if sending {
		sent = w.computedVectors(before)
	}
	err = merge(sent, value)
	if !sending && isRefusal(err) {
		// Perhaps this server computes vectors on every write, and its vectorizer failed.
		sending = true
		err = merge(w.computedVectors(before), value)
	}
	if err != nil {
		return err
	}
	after, err := client.Object(ctx, w.class.Class, id)
	if err != nil {
		return err
	}
	edited, sameVectors := w.textsDiffer(before, after), reflect.DeepEqual(w.computedVectors(before), w.computedVectors(after))
	switch {
	case sending && edited && sameVectors:
		// The vectors may be the old text's. A changed value without vectors has Weaviate compute them from the new.
		if err := merge(models.Object{}, ""); err != nil {
			return fmt.Errorf("it was edited meanwhile and may have its old vector, so save it again: %w", err)
		}
		return w.write(ctx, client, id, value)
	case !sending && !edited && !sameVectors:
		// This server computes vectors on every write, as with REVECTORIZE_CHECK_DISABLED.
		w.sendVectors.Store(true)
		return merge(w.computedVectors(before), value)
	}
	return nil
}

// isRefusal knows a failure that may concern only this object.
func isRefusal(err error) bool {
	return errors.Is(err, weaviate.ErrRefused) || errors.Is(err, weaviate.ErrFailed)
}

// computedVectors returns an object with only those of stored's vectors that have a vectorizer.
func (w *writer) computedVectors(stored *models.Object) models.Object {
	only := models.Object{Vectors: models.Vectors{}}
	if w.vectorizers[""] != "" {
		only.Vector = stored.Vector
	}
	for name, vector := range stored.Vectors {
		if w.vectorizers[name] != "" {
			only.Vectors[name] = vector
		}
	}
	return only
}

// textsDiffer looks at the kinds of property for which Weaviate computes a vector anew.
func (w *writer) textsDiffer(a, b *models.Object) bool {
	first, _ := a.Properties.(map[string]any)
	second, _ := b.Properties.(map[string]any)
	return slices.ContainsFunc(w.class.Properties, func(p *models.Property) bool {
		return p.Name != w.property && slices.Contains([]string{"text", "text[]", "blob", "blobHash"}, p.DataType[0]) &&
			!reflect.DeepEqual(first[p.Name], second[p.Name])
	})
}
