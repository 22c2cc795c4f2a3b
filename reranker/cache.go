package reranker

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
)

// ErrFull marks candidates that were not stored, because the store or its disk is full.
var ErrFull = errors.New("the store is full")

// Cache is the part of one scoring process that a sweep keeps in step with the collections.
// Every method may be repeated, and several sweeps may call them at once.
type Cache interface {
	// Scopes lists those of a source for which anything is stored.
	// It adds those of any source that has not called it for a day, so that the caller erases them.
	Scopes(ctx context.Context, source string) ([]Scope, error)
	// Reconcile erases the stored candidates that are no longer live, and returns the live ones that are not stored.
	Reconcile(ctx context.Context, request ReconcileRequest) (ReconcileResult, error)
	// Encode stores candidates, in the time that queries leave free.
	Encode(ctx context.Context, request EncodeRequest) error
}

// Scope is a collection, or one tenant of it.
type Scope struct {
	Source     string `json:"source"` // tells apart the clusters that share a scorer
	Collection string `json:"collection"`
	Tenant     string `json:"tenant,omitempty"`
}

// ReconcileRequest lists all the live candidates of a scope whose IDs are between First and Last, inclusive.
type ReconcileRequest struct {
	Scope  Scope    `json:"scope"`
	Models []string `json:"models"`
	First  int64    `json:"first"`
	Last   int64    `json:"last"`
	Live   []int64  `json:"live"` // ascending
}

// ReconcileResult says what there is to encode.
type ReconcileResult struct {
	Missing []int64 `json:"missing,omitempty"` // for at least one of the models; ascending
	Full    bool    `json:"full"`              // Encode would fail with ErrFull
	// ModelError says why a model cannot be used.
	// Its candidates were erased like any others, but none counts as missing.
	ModelError string `json:"model_error,omitempty"`
}

// EncodeRequest names candidates that the models will be asked about.
type EncodeRequest struct {
	Scope      Scope       `json:"scope"`
	Models     []string    `json:"models"`
	Candidates []Candidate `json:"candidates"`
}

// StoreStats describes the encodings that a scorer keeps for followed collections.
type StoreStats struct {
	Folder string // empty unless the store is on disk
	Bytes  uint64
	Limit  uint64 // the configured size, or less on a full disk

	Read, Written, Damaged uint64 // encodings, since the process started
}

// ID stands for the candidate's texts, as far as a scorer reads them.
func (c Candidate) ID() int64 {
	var texts []byte
	for _, text := range []string{clip(c.Question), clip(c.Answer), clip(c.WordingOf)} {
		texts = append(binary.BigEndian.AppendUint32(texts, uint32(len(text))), text...)
	}
	hash := sha256.Sum256(texts)
	return int64(binary.BigEndian.Uint64(hash[:]))
}

// Without returns the ascending IDs that are not among the other ascending IDs.
func Without(ids, others []int64) (rest []int64) {
	for _, id := range ids {
		for len(others) > 0 && others[0] < id {
			others = others[1:]
		}
		if len(others) == 0 || others[0] != id {
			rest = append(rest, id)
		}
	}
	return rest
}
