package exposure

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

// Log appends records to a file of JSON Lines. It is safe for concurrent use.
type Log struct{ path string }

// OpenLog checks that the file can be written, and creates it if needed.
func OpenLog(path string) (*Log, error) {
	log := &Log{path}
	return log, log.append(nil)
}

// Write adds one line.
func (l *Log) Write(record Record) error {
	record.Format = Format
	line, err := json.Marshal(record)
	if err != nil {
		return fmt.Errorf("exposure log: %w", err)
	}
	return l.append(append(line, '\n'))
}

// append opens the file each time, so that it can be rotated by renaming. One write keeps a line whole.
func (l *Log) append(data []byte) error {
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.Write(data)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("exposure log: %w", err)
	}
	return nil
}
