package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
)

// ErrCorrupt marks content that is not what a manifest pins.
var ErrCorrupt = errors.New("corrupt")

// File pins a file's content.
type File struct {
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
}

// Copy copies source to destination, and fails if it was not the pinned content.
func (f File) Copy(destination io.Writer, source io.Reader) error {
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(destination, hash), io.LimitReader(source, f.Size+1))
	switch sum := hex.EncodeToString(hash.Sum(nil)); {
	case err != nil:
		return err
	case size != f.Size:
		return fmt.Errorf("%w: it should have %d bytes", ErrCorrupt, f.Size)
	case sum != f.SHA256:
		return fmt.Errorf("%w: its SHA-256 is %s, not %s", ErrCorrupt, sum, f.SHA256)
	}
	return nil
}

// Verify checks the file at path.
func (f File) Verify(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return f.Copy(io.Discard, file)
}
