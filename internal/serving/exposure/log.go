package exposure

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
)

// Log appends records to a file of JSON Lines. It is safe for concurrent use.
type Log struct {
	path  string
	mutex sync.Mutex
}

// OpenLog checks that the file can be written, and creates it if needed.
func OpenLog(path string) (*Log, error) {
	log := &Log{path: path}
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
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.endsInTornLine() {
		data = append([]byte{'\n'}, data...)
	}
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

// endsInTornLine detects what a crash or a full disk leaves.
// A file that cannot be read, such as a pipe, counts as complete.
func (l *Log) endsInTornLine() bool {
	info, err := os.Stat(l.path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(l.path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}
