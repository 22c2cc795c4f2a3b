package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"match2/reranker"
)

const (
	// dropBatch candidates are erased in one transaction, which keeps the log small.
	dropBatch = 64
	// rowBytes is about what an encoding's rows take besides its value.
	rowBytes = 256
	// slackBytes allows for each table and index to gain a page.
	slackBytes = 8 * pageBytes
	// abandonAfter without a sweep, a source counts as gone. Its deleted texts would otherwise stay forever.
	abandonAfter = 24 * time.Hour

	ownerID = "(SELECT id FROM owners WHERE source = ? AND collection = ? AND tenant = ? AND model = ?)"
)

// Owner is a scope as one model encodes it.
type Owner struct {
	reranker.Scope
	Model string
}

func (o Owner) and(arguments ...any) []any {
	return append([]any{o.Source, o.Collection, o.Tenant, o.Model}, arguments...)
}

// Candidate has the encodings that scoring it needs.
type Candidate struct {
	ID        int64
	Encodings map[Key][]byte
}

// Scopes returns those of a source that have any candidates, and those of abandoned sources.
func (s *Store) Scopes(source string) (scopes []reranker.Scope, err error) {
	err = s.write(func(db *database) error {
		var scope reranker.Scope
		before, now := s.lastSweeps, time.Now()
		s.lastSweeps = map[string]time.Time{}
		columns := []any{&scope.Source, &scope.Collection, &scope.Tenant}
		return each(db.writer, "SELECT DISTINCT source, collection, tenant FROM owners", nil, columns, func() {
			last, known := before[scope.Source]
			if !known || scope.Source == source {
				last = now
			}
			if s.lastSweeps[scope.Source] = last; scope.Source == source || now.Sub(last) > abandonAfter {
				scopes = append(scopes, scope)
			}
		})
	})
	return scopes, err
}

// Candidates returns a scope's IDs from first to last, by model and in ascending order.
// full says that the store has refused a Put, and has not gained enough free space since.
func (s *Store) Candidates(scope reranker.Scope, first, last int64) (ids map[string][]int64, full bool, err error) {
	ids = map[string][]int64{}
	// One row for each model, because a call into SQLite for each ID would be most of an idle sweep's work here.
	const query = `SELECT model, (SELECT json_group_array(candidate) FROM (SELECT DISTINCT candidate FROM uses
		WHERE owner = owners.id AND candidate BETWEEN ? AND ?))
		FROM owners WHERE source = ? AND collection = ? AND tenant = ?`
	err = s.write(func(db *database) (unreadable error) {
		var model string
		var list sql.RawBytes
		full = s.freeBytes() < s.refused
		arguments := []any{first, last, scope.Source, scope.Collection, scope.Tenant}
		err := each(db.writer, query, arguments, []any{&model, &list}, func() {
			var own []int64
			unreadable = cmp.Or(unreadable, json.Unmarshal(list, &own))
			slices.Sort(own)
			ids[model] = own
		})
		if unreadable != nil {
			s.corrupt.Store(true)
		}
		return cmp.Or(err, unreadable)
	})
	return ids, full, err
}

// Drop erases candidates, and the encodings that no other candidate uses.
func (s *Store) Drop(ctx context.Context, owner Owner, ids []int64) error {
	const statement = "DELETE FROM uses WHERE owner = " + ownerID + " AND candidate IN (SELECT value FROM json_each(?))"
	for batch := range slices.Chunk(ids, dropBatch) {
		list, _ := json.Marshal(batch) // Numbers always encode.
		err := s.write(func(db *database) error {
			_, err := db.writer.Exec(statement, owner.and(string(list))...)
			return err
		})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// dropUsersOf makes the candidates that use an encoding missing, so that the sweep stores them again.
func (db *database) dropUsersOf(name []byte) error {
	_, err := db.writer.Exec(`DELETE FROM uses WHERE (owner, candidate) IN
		(SELECT owner, candidate FROM uses WHERE encoding = (SELECT id FROM encodings WHERE name = ?))`, name)
	return err
}

// Put stores as many of the candidates as fit, and evicts nothing. It returns reranker.ErrFull if any is left.
func (s *Store) Put(owner Owner, candidates []Candidate) (err error) {
	for len(candidates) > 0 && err == nil {
		err = s.write(func(db *database) error {
			count, needed := 0, int64(slackBytes)
			for _, candidate := range candidates {
				for _, value := range candidate.Encodings {
					needed += int64(len(value) + rowBytes)
				}
				if needed > s.freeBytes() || count > 0 && needed > logBytes/4 {
					break
				}
				count++
			}
			err := reranker.ErrFull
			if count > 0 {
				err, candidates = s.insert(owner, candidates[:count]), candidates[count:]
			}
			if errors.Is(err, reranker.ErrFull) || isFull(err) {
				s.refused = needed
				return reranker.ErrFull
			}
			s.refused = 0
			return err
		})
	}
	return err
}

func (s *Store) insert(owner Owner, candidates []Candidate) error {
	tx, err := s.db.writer.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It fails after a commit.
	exec := func(statement string, arguments ...any) (changed int64) {
		var result sql.Result
		if err == nil {
			result, err = tx.Exec(statement, arguments...)
		}
		if err == nil {
			changed, err = result.RowsAffected()
		}
		return changed
	}
	const use = "INSERT OR IGNORE INTO uses VALUES (" + ownerID +
		", ?, ifnull((SELECT id FROM encodings WHERE name = ?), 0))"
	var written int64
	exec("INSERT OR IGNORE INTO owners VALUES (NULL, ?, ?, ?, ?)", owner.and()...)
	for _, candidate := range candidates {
		if len(candidate.Encodings) == 0 {
			exec(use, owner.and(candidate.ID, nil)...)
		}
		for key, value := range candidate.Encodings {
			sealed := key.cipher().Seal(nil, nil, value, nil)
			written += exec("INSERT OR IGNORE INTO encodings VALUES (NULL, ?, ?)", key.name(), sealed)
			exec(use, owner.and(candidate.ID, key.name())...)
		}
	}
	if err == nil {
		err = tx.Commit()
	}
	if err == nil {
		s.written.Add(uint64(written))
	}
	return err
}
