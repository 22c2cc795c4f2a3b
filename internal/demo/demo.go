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

// Config says what to run. Only Data, Report, Port and Keep may be left empty.
type Config struct {
	Match2, Weaviate string // the two programs
	Data             string // a Stack Exchange dump; the sample if empty
	Report           string // the file for the page of tables; without one the cross-encoder is not run
	Port             int
	Keep             bool // leaves the servers up until the context ends
	Out              io.Writer
	// Match2Command runs a match2 command line, so that the demo does just what a user would.
	Match2Command func(ctx context.Context, stdout io.Writer, args ...string) error
}

// Check refuses what would stop the demo, so that nothing is downloaded in vain.
func (c Config) Check() error {
	if _, err := exec.LookPath(c.Weaviate); err != nil {
		return fmt.Errorf("%w; keep weaviate beside match2, name it with --weaviate, or run `make build`", err)
	}
	if c.Data != "" {
		if _, err := os.Stat(c.Data); err != nil {
			return fmt.Errorf("%w; name a Stack Exchange dump with --data, or leave it out for the sample", err)
		}
	}
	return localnode.FreePorts(&c.Port)
}

// Run shows the demo. It leaves nothing running, and deletes the servers' data, which is why it may kill them.
func (c Config) Run(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "match2-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	var unlabelled []example
	source := []string{"--", c.Data}
	if c.Data == "" {
		fmt.Fprintln(c.Out, "Using the model-written sample of a help desk's tickets.")
		source = []string{"--keep", "url", filepath.Join(folder, sample.Archive)}
		err = os.CopyFS(folder, sample.FS)
	} else {
		// This also refuses a wrong folder before anything starts.
		unlabelled, err = examplesUnlessLinked(ctx, c.Data)
	}
	if err != nil {
		return err
	}

	service := localnode.Service{Binary: c.Match2, Folder: folder}
	if err := service.Start(ctx); err != nil {
		return err
	}
	defer service.Kill()
	fmt.Fprintln(c.Out, "Starting Weaviate.")
	node := localnode.Weaviate{Binary: c.Weaviate, Folder: folder, Ports: localnode.Ports{HTTP: c.Port}, Env: []string{
		"ENABLE_MODULES=reranker-match2,text2vec-transformers", "TRANSFORMERS_INFERENCE_API=" + service.URL(),
	}}
	if err := node.Start(ctx); err != nil {
		return err
	}
	defer node.Kill()
	fmt.Fprintf(c.Out, "Importing into %s\n", node.URL())
	if err := c.Match2Command(ctx, c.Out, append([]string{"import", "--url", node.URL()}, source...)...); err != nil {
		return err
	}
	if err := c.show(ctx, node.URL(), folder, unlabelled); err != nil || !c.Keep {
		return err
	}

	fmt.Fprintf(c.Out, "\nWeaviate stays up at %s (gRPC %s) until you press Ctrl-C, which discards its data. Try:\n"+
		"  %s search --url %[1]s \"your question\"\n", node.URL(), node.GRPCAddress(), shortPath(c.Match2))
	select {
	case <-ctx.Done():
	case <-node.Ended():
	case <-service.Ended():
	}
	if ctx.Err() != nil {
		return nil // Ctrl-C is the way to end it, and reaches the servers too.
	}
	return errors.New("a server of the demo has ended")
}
