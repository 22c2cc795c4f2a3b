// Package demo starts a local Weaviate with the module, fills it, and shows searches before and after reranking.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"match2/examples/helpdesk/sample"
	"match2/internal/demo/localnode"
)

// Config says what to run. Only Data, Report and Port may be left empty.
type Config struct {
	Match2, Weaviate string // the two programs
	Data             string // a Stack Exchange dump; the sample if empty
	Report           string // the file for the page of tables; without one the cross-encoder is not run
	Port             int
	Out              io.Writer
	// Match2Command runs a match2 command line, so that the demo does just what a user would.
	Match2Command func(ctx context.Context, stdout io.Writer, args ...string) error
}

// Check refuses what would stop the demo, so that nothing is downloaded in vain.
func (c Config) Check() error {
	if _, err := exec.LookPath(c.Weaviate); err != nil {
		return fmt.Errorf("%w; keep weaviate beside match2, name it with --weaviate, or in a checkout run `make build`", err)
	}
	if c.Data != "" {
		if _, err := os.Stat(c.Data); err != nil {
			return fmt.Errorf("%w; name a Stack Exchange dump with --data, or leave it out for the sample", err)
		}
	}
	return localnode.FreePorts(&c.Port)
}

// Demo is a running, filled Weaviate.
type Demo struct {
	Config
	folder string
	// unlabelled are the searches to show for an archive that has no duplicate links.
	unlabelled []example
	service    localnode.Service
	node       localnode.Weaviate
}

// Start returns once the archive is imported. After an error nothing is left running.
func Start(ctx context.Context, config Config) (*Demo, error) {
	folder, err := os.MkdirTemp("", "match2-demo-")
	if err != nil {
		return nil, err
	}
	d := &Demo{Config: config, folder: folder}
	if err := d.start(ctx); err != nil {
		d.Stop()
		return nil, err
	}
	return d, nil
}

func (d *Demo) start(ctx context.Context) (err error) {
	source := []string{"--", d.Data}
	if d.Data == "" {
		fmt.Fprintln(d.Out, "Using the model-written sample of a help desk's tickets.")
		source = []string{"--keep", "url", filepath.Join(d.folder, sample.Archive)}
		err = os.CopyFS(d.folder, sample.FS)
	} else {
		// This also refuses a wrong folder before anything starts.
		d.unlabelled, err = examplesUnlessLinked(ctx, d.Data)
	}
	if err != nil {
		return err
	}
	d.node = localnode.Weaviate{Binary: d.Weaviate, Folder: d.folder, Ports: localnode.Ports{HTTP: d.Port}}
	if err := d.node.Reserve(); err != nil {
		return err
	}
	d.service = localnode.Service{Binary: d.Match2, Folder: d.folder}
	if err := d.service.Start(ctx); err != nil {
		return err
	}
	fmt.Fprintf(d.Out, "Starting Weaviate at %s\n", d.node.URL())
	d.node.Env = []string{"ENABLE_MODULES=reranker-match2,text2vec-transformers", "TRANSFORMERS_INFERENCE_API=" + d.service.URL()}
	if err := d.node.Start(ctx); err != nil {
		return err
	}
	return d.Match2Command(ctx, d.Out, append([]string{"import", "--url", d.node.URL()}, source...)...)
}

// Wait tells how to reach the server, and returns when ctx ends or a server does.
func (d *Demo) Wait(ctx context.Context) error {
	fmt.Fprintf(d.Out, "\nWeaviate stays up at %s (gRPC %s) until you press Ctrl-C, which discards its data. Try:\n"+
		"  %s search --url %[1]s \"your question\"\n", d.node.URL(), d.node.GRPCAddress(), shortPath(d.Match2))
	select {
	case <-ctx.Done():
	case <-d.node.Ended():
	case <-d.service.Ended():
	}
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Ctrl-C is the way to end it, and reaches the servers too
	}
	return errors.New("a server of the demo has ended")
}

// Stop ends both servers and deletes their data, which is why they need no time to save it.
func (d *Demo) Stop() {
	for _, process := range []*localnode.Process{d.node.Process, d.service.Process} {
		if process != nil {
			process.Kill()
		}
	}
	os.RemoveAll(d.folder)
}
