package store

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
)

const (
	fileName  = "encodings.sqlite"
	oldFiles  = "*.match2" // the store of release 0.1.0
	pageBytes = 16 << 10
	// logBytes of the store's size are left for SQLite's write-ahead log, which is emptied after each transaction.
	logBytes = 64 << 20
	// readers let a disk overlap the reads of values that the kernel has not cached.
	readers          = 8
	minKeysPerReader = 8
	// maxSiblings bounds the processes that may ask for one folder at once.
	maxSiblings = 64
)

// A candidate uses a few encodings, and candidates share them. An encoding is erased with its last use.
// A candidate without any has one use of the encoding 0, which does not exist.
const tables = `
CREATE TABLE owners (
	id INTEGER PRIMARY KEY, source TEXT, collection TEXT, tenant TEXT, model TEXT,
	UNIQUE (source, collection, tenant, model));
CREATE TABLE encodings (id INTEGER PRIMARY KEY, name BLOB UNIQUE, value BLOB);
CREATE TABLE uses (
	owner INTEGER, candidate INTEGER, encoding INTEGER,
	PRIMARY KEY (owner, candidate, encoding)) WITHOUT ROWID;
CREATE INDEX uses_by_encoding ON uses (encoding);
CREATE TRIGGER erase AFTER DELETE ON uses BEGIN
	DELETE FROM encodings WHERE id = old.encoding AND NOT EXISTS (SELECT 1 FROM uses WHERE encoding = old.encoding);
	DELETE FROM owners WHERE id = old.owner AND NOT EXISTS (SELECT 1 FROM uses WHERE owner = old.owner);
END;`

var errOutdated = errors.New("the store has another version, or is over its size")

type database struct {
	folder         string
	file           os.FileInfo
	writer, reader *sql.DB
}

func (c Config) databaseBytes() int64 {
	bytes := int64(min(c.Bytes, math.MaxInt64))
	if c.Folder == "" {
		return bytes
	}
	return bytes - min(bytes/2+pageBytes, logBytes)
}

// open takes the first free one of the folders NAME, NAME-2, NAME-3 and so on.
func (s *Store) open() (*database, error) {
	db, err := s.openIn(s.config.Folder)
	for number := 2; isLocked(err) && number <= maxSiblings; number++ {
		db, err = s.openIn(fmt.Sprintf("%s-%d", s.config.Folder, number))
	}
	return db, err
}

func (s *Store) openIn(folder string) (*database, error) {
	db, err := s.connect(folder)
	if isCorrupt(err) {
		s.warn("corrupt", errors.New("the store is damaged, and starts empty"))
	} else if !errors.Is(err, errOutdated) {
		return db, err
	}
	if err := removeFiles(folder); err != nil {
		return nil, err
	}
	return s.connect(folder)
}

func (s *Store) connect(folder string) (_ *database, err error) {
	db, address := &database{folder: folder}, "file::memory:?"
	if folder != "" {
		if err := errors.Join(os.MkdirAll(folder, 0o700), removeAll(folder, oldFiles)); err != nil {
			return nil, err
		}
		// unix-excl locks out other processes. It also needs no mapped file, whose truncation would end this process.
		address = "file:" + (&url.URL{Path: db.path()}).EscapedPath() + "?vfs=unix-excl&"
	}
	if db.writer, err = sql.Open("sqlite3", address+"_busy_timeout=0"); err != nil {
		return nil, err
	}
	db.writer.SetMaxOpenConns(1)
	db.reader = db.writer
	if err = db.prepare(s.version, s.config.databaseBytes()); err == nil && folder != "" {
		db.file, _ = os.Stat(db.path()) // Without it, the file is not in place.
		db.reader, _ = sql.Open("sqlite3", address+"mode=rw&_query_only=true&_cache_size=-512")
		db.reader.SetMaxOpenConns(readers)
		db.reader.SetMaxIdleConns(readers)
	}
	if err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

func (db *database) prepare(version int, maxBytes int64) error {
	var found, pages int64
	err := db.writer.QueryRow("SELECT * FROM pragma_user_version, pragma_page_count").Scan(&found, &pages)
	if err == nil && pages > 0 && (found != int64(version) || pages*pageBytes > maxBytes) {
		return errOutdated
	}
	if err == nil && pages == 0 {
		// auto_vacuum gives the space of erased rows back to the disk.
		_, err = db.writer.Exec(fmt.Sprintf(`PRAGMA page_size = %d; PRAGMA auto_vacuum = FULL;
			PRAGMA journal_mode = WAL; BEGIN; %s PRAGMA user_version = %d; COMMIT`, pageBytes, tables, version))
	}
	if err == nil {
		_, err = db.writer.Exec(fmt.Sprintf(`PRAGMA max_page_count = %d; PRAGMA secure_delete = ON;
			PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON; PRAGMA busy_timeout = 5000`, maxBytes/pageBytes))
	}
	return err
}

func (db *database) path() string { return filepath.Join(db.folder, fileName) }

// isInPlace says whether the path still leads to the file that is open.
func (db *database) isInPlace() bool {
	found, err := os.Stat(db.path())
	return db.folder == "" || err == nil && os.SameFile(db.file, found)
}

// emptyLog moves the write-ahead log into the database, so that neither file holds what was erased.
func (db *database) emptyLog() error {
	if log, err := os.Stat(db.path() + "-wal"); db.folder == "" || err == nil && log.Size() == 0 {
		return nil
	}
	_, err := db.writer.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
	return err
}

func (db *database) close() {
	db.reader.Close()
	db.writer.Close()
}

func removeFiles(folder string) error { return removeAll(folder, fileName+"*") }

func removeAll(folder, pattern string) error {
	files, err := os.ReadDir(folder)
	for _, file := range files {
		if matches, _ := filepath.Match(pattern, file.Name()); matches {
			err = errors.Join(err, os.Remove(filepath.Join(folder, file.Name())))
		}
	}
	return err
}

// each scans every row of a query into the targets, and then calls visit.
func each(db *sql.DB, query string, arguments, targets []any, visit func()) error {
	rows, err := db.Query(query, arguments...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}
