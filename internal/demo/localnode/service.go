package localnode

import (
	"context"
	"fmt"
	"path/filepath"
)

// Service is one match2 serve. Fill in the exported fields, then call Start.
type Service struct {
	Binary string
	Folder string // for its log and its store
	Env    []string
	Flags  []string
	Port   int // 0 takes a free one

	*Process
}

// Start returns once the service is ready. A stopped service can be started again.
func (s *Service) Start(ctx context.Context) (err error) {
	if err := FreePorts(&s.Port); err != nil {
		return err
	}
	args := append([]string{"serve", "--no-fetch", "--listen", loopback(s.Port)}, s.Flags...)
	logFile := filepath.Join(s.Folder, fmt.Sprintf("serve-%d.log", s.Port))
	s.Process, err = launch(ctx, s.Binary, args, s.Env, logFile, s.URL()+"/.well-known/ready")
	return err
}

// URL returns the service's address.
func (s *Service) URL() string { return "http://" + loopback(s.Port) }
