package serving

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"match2/reranker"
)

const (
	maxBodyBytes = 8 << 20
	// A client has clientTimeout to send or receive a body, plus a second for each bytesPerSecond of its size.
	clientTimeout  = 10 * time.Second
	bytesPerSecond = 256 << 10
)

var (
	errTooLarge = fmt.Errorf("the body is larger than %d MiB; send fewer or shorter documents", maxBodyBytes>>20)
	errTooSlow  = errors.New("the body arrived too slowly; try again")
	errNoMemory = fmt.Errorf("%w (the memory for their bodies is used up); try again shortly", reranker.ErrBusy)
)

// requestBody acquires memory as the bytes arrive, so a silent client holds none.
// Only a test's recorder lacks deadlines, so errors from setting them are ignored.
type requestBody struct {
	memory     *bodyMemory
	source     io.Reader
	connection *http.ResponseController
	length     int64 // as the client declared it, or -1

	small, large int64 // the bytes held of each kind of memory
}

func (m *bodyMemory) open(w http.ResponseWriter, r *http.Request) *requestBody {
	return &requestBody{
		memory:     m,
		source:     http.MaxBytesReader(w, r.Body, maxBodyBytes),
		connection: http.NewResponseController(w),
		length:     r.ContentLength,
	}
}

func (b *requestBody) Read(buffer []byte) (int, error) {
	count, err := b.source.Read(buffer)
	size := int64(count)
	isSmall := max(b.length, b.small+b.large+size) <= smallBodyBytes
	switch {
	case size == 0:
	case isSmall && b.memory.acquireSmall(size):
		b.small += size
	case !isSmall && b.memory.large.TryAcquire(size):
		b.large += size
	default:
		return 0, errNoMemory
	}
	return count, err
}

func (b *requestBody) release() {
	b.memory.small.Release(b.small)
	b.memory.large.Release(b.large)
	b.small, b.large = 0, 0
}

func (b *requestBody) readAll() ([]byte, error) {
	length := b.length
	if length > maxBodyBytes {
		return nil, errTooLarge
	} else if length < 0 {
		length = maxBodyBytes
	}
	deadline := time.Now().Add(transferTime(length))
	_ = b.connection.SetReadDeadline(deadline)
	_ = b.connection.SetWriteDeadline(deadline) // for "100 Continue"
	done := b.memory.track(b.connection.SetReadDeadline)
	content, err := io.ReadAll(b)
	done()
	if err == nil {
		// Scoring may take any time.
		_ = b.connection.SetReadDeadline(time.Time{})
		_ = b.connection.SetWriteDeadline(time.Time{})
		return content, nil
	}
	b.release()
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case errors.Is(err, errNoMemory):
		// Most clients read the reply only after they have sent everything.
		_, _ = io.Copy(io.Discard, b.source)
		return nil, err
	case tooLarge:
		return nil, errTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, errTooSlow
	default:
		return nil, invalid("the body is incomplete: %w", err)
	}
}

// reply holds the request's memory while it writes, because a reply may repeat the documents.
func (b *requestBody) reply(w http.ResponseWriter, content []byte) {
	defer b.memory.track(b.connection.SetWriteDeadline)()
	writeBody(w, http.StatusOK, content)
}

func transferTime(bytes int64) time.Duration {
	return clientTimeout + time.Duration(bytes)*time.Second/bytesPerSecond
}

func writeBody(w http.ResponseWriter, status int, body []byte) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTime(int64(len(body)))))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // It fails only if the client has left, or does not read.
}
