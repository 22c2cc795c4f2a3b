package serving

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"
)

// drainTimeout is just under the 30 seconds that Kubernetes waits after SIGTERM.
const drainTimeout = 25 * time.Second

// Serve answers requests until ctx ends, and then finishes those it has begun.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	// These hold for every request, with or without the key. A route that reads a body sets its own.
	server := &http.Server{
		Handler:        handler,
		ReadTimeout:    clientTimeout,
		WriteTimeout:   2 * clientTimeout,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := server.Shutdown(drain); err != nil {
		server.Close()
		return fmt.Errorf("requests still running after %s were dropped", drainTimeout)
	}
	return nil
}
