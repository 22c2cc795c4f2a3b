package serving

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"time"
)

const (
	maxBodyBytes   = 64 << 20
	firstReadBytes = 4 << 10
	writeBytes     = 64 << 10

	// A client has clientPatience to send or take a body, and a second more for each bytesPerSecond that have passed.
	clientPatience = 10 * time.Second
	bytesPerSecond = 256 << 10
)

var (
	errTooLarge = fmt.Errorf("the body is larger than %d MiB; send fewer or shorter documents", maxBodyBytes>>20)
	errDropped  = errors.New("the body came slowly, and its room was needed for another request; try again")
	errTooSlow  = fmt.Errorf("the body came too slowly; after %s it must keep up with %d KiB a second", clientPatience, bytesPerSecond>>10)
)

// pace moves a connection's deadlines on as bytes pass. Only a test's recorder lacks deadlines, so their errors are dropped.
type pace struct {
	connection *http.ResponseController
	deadline   time.Time
	dropped    atomic.Bool
}

func newPace(w http.ResponseWriter) *pace {
	return &pace{connection: http.NewResponseController(w), deadline: time.Now().Add(clientPatience)}
}

// drop ends the transfer from another goroutine, by the given kind of deadline.
// The transfer looks at dropped after each time that it moves that deadline on.
func (p *pace) drop(setDeadline func(time.Time) error) {
	p.dropped.Store(true)
	_ = setDeadline(time.Now())
}

func (p *pace) passed(bytes int) {
	p.deadline = p.deadline.Add(time.Duration(bytes) * time.Second / bytesPerSecond)
}

type pacedReader struct {
	*pace
	body io.Reader
}

func (r pacedReader) Read(buffer []byte) (int, error) {
	_ = r.connection.SetReadDeadline(r.deadline)
	_ = r.connection.SetWriteDeadline(r.deadline.Add(clientPatience)) // for "100 Continue", or a refusal
	if r.dropped.Load() {
		return 0, errDropped
	}
	count, err := r.body.Read(buffer)
	r.passed(count)
	return count, err
}

// readBody claims memory only as the client sends, so a silent one holds next to none.
func readBody(w http.ResponseWriter, r *http.Request, memory *claim) ([]byte, error) {
	if r.ContentLength > maxBodyBytes {
		return nil, errTooLarge
	}
	reader := pacedReader{newPace(w), http.MaxBytesReader(w, r.Body, maxBodyBytes)}
	arrived := memory.move(func() { reader.drop(reader.connection.SetReadDeadline) })
	body, err := readClaiming(reader, int(r.ContentLength), memory)
	arrived()
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case reader.dropped.Load():
		return nil, errDropped
	case err == nil:
		// Scoring may take any time.
		_ = reader.connection.SetReadDeadline(time.Time{})
		_ = reader.connection.SetWriteDeadline(time.Time{})
		return body, nil
	case errors.Is(err, errNoRoom):
		// Most clients look for a reply only once they have sent everything.
		_, _ = io.Copy(io.Discard, reader)
		return nil, err
	case tooLarge:
		return nil, errTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, errTooSlow
	default:
		return nil, invalid("the body broke off: %w", err)
	}
}

// readClaiming is io.ReadAll within a budget. length is -1 if the client has not declared it.
func readClaiming(reader io.Reader, length int, memory *claim) (body []byte, err error) {
	for err == nil {
		if len(body) == cap(body) {
			size := min(max(4*cap(body), firstReadBytes), maxBodyBytes)
			// A large body takes all that it needs in one step, or several might each get a part and none finish.
			if length >= len(body) && (size > length || size > smallBodyBytes) {
				size = length
			}
			if err := memory.grow(size); err != nil {
				return nil, err
			}
			body = append(make([]byte, 0, size+1), body...) // one more, to meet the end
		}
		var count int
		count, err = reader.Read(body[len(body):cap(body)])
		body = body[:len(body)+count]
	}
	if errors.Is(err, io.EOF) {
		return body, nil
	}
	return nil, err
}

// writeBody takes no claim for a body that the budget does not count.
func writeBody(w http.ResponseWriter, status int, body []byte, memory *claim) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	pace := newPace(w)
	if memory != nil {
		defer memory.move(func() { pace.drop(pace.connection.SetWriteDeadline) })()
	}
	for part := range slices.Chunk(body, writeBytes) {
		_ = pace.connection.SetWriteDeadline(pace.deadline)
		if pace.dropped.Load() {
			return
		}
		if _, err := w.Write(part); err != nil {
			return // The client has left, or does not read.
		}
		pace.passed(len(part))
	}
}
