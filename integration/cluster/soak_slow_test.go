package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"
)

// slowClientsEnd well after the service should have dropped them.
const slowClientsEnd = 2 * time.Minute

// slowOpenings are what each slow client sends at once. It then adds a byte a second, and never reads.
var slowOpenings = []string{
	"POST /v2/rerank HTTP/1.1\r\nX-Endless: ",
	"POST /v2/rerank HTTP/1.1\r\nHost: a\r\nContent-Length: 8000000\r\n\r\n{",
	"POST /absent HTTP/1.1\r\nHost: a\r\nContent-Length: 1000\r\n\r\n{",
	// The reply repeats the text, which is more than the kernel's buffers take.
	posted("/rerank", `{"query": "q", "property": "", "documents": ["`+strings.Repeat("a ", 4<<20-100)+`"]}`),
}

func posted(route, body string) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n%s", route, len(body), body)
}

// slowClient connects again whenever the service has dropped it.
func (s *soak) slowClient(ctx context.Context, url, opening string) error {
	for ctx.Err() == nil {
		connection, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
		if err != nil {
			return err
		}
		err = connection.SetDeadline(time.Now().Add(slowClientsEnd))
		for next := opening; err == nil && ctx.Err() == nil; next = "a" {
			_, err = io.WriteString(connection, next)
			time.Sleep(time.Second)
		}
		connection.Close()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return fmt.Errorf("a slow client kept its connection for %s after %.40q", slowClientsEnd, opening)
		} else if err != nil {
			s.dropped.Add(1)
		}
	}
	return nil
}
