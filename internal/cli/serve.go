package cli

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"runtime/debug"
	"sync"

	"github.com/spf13/cobra"

	"match2/internal/config"
	"match2/internal/serving"
	"match2/internal/sweep"
	"match2/internal/weaviate"
	"match2/internal/weaviate/follow"
	"match2/onnx"
)

// heapBesideCache is for requests, and for the 32 MiB of texts that a sweep may keep for encoding.
const heapBesideCache = 96 << 20

type serveFlags struct {
	listen, certificate, key string
	noFetch, anonymous       bool
	connection               connectionFlags
	settings                 settingsFlags
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Score and embed over HTTP",
		Long: `Serve every model over HTTP: the rerank APIs of Cohere, Jina, vLLM, Infinity and TEI, and the routes that
Weaviate's reranker-transformers and text2vec-transformers call. Missing weights are fetched first.
On SIGTERM it finishes the requests it has begun. Beyond loopback it needs MATCH2_API_KEY.

With --collection it follows a collection of a stock Weaviate, which it only reads. It then adds each
question's answer to the text that Weaviate's reranker sends, and keeps the collection encoded.

` + config.Help(),
		Example: `  match2 serve --listen 127.0.0.1:8090
  curl 127.0.0.1:8090/v2/rerank -d '{"query": "undo my last commit", "documents": [
    {"question": "How do I take back a commit?", "answer": "Run git reset --soft HEAD~1."}]}'
  match2 serve --url http://weaviate:8080 --collection Question --question-property title --answer bestAnswer.body`,
		Args: cobra.NoArgs,
		RunE: action(withEnv(f.run)),
	}
	flags := command.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8090", "`address` to listen on")
	flags.StringVar(&f.certificate, "tls-cert", "", "serve HTTPS with the PEM certificate in this `file`")
	flags.StringVar(&f.key, "tls-key", "", "`file` with the certificate's private key")
	flags.BoolVar(&f.noFetch, "no-fetch", false, "fail rather than download a missing file")
	flags.BoolVar(&f.anonymous, "allow-anonymous", false, "listen beyond loopback without a key")
	f.connection.register(command)
	f.settings.register(command)
	collection := flags.Lookup("collection")
	collection.Usage, collection.DefValue = "collection of a stock Weaviate to follow", ""
	_ = flags.MarkHidden("tenant") // It exists, so that it can be refused with the reason.
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return command
}

func (f *serveFlags) run(c *invocation) error {
	address, err := f.address(c.env.APIKey)
	if err != nil {
		return usageError(err)
	}
	follower, err := f.follower(c)
	if err != nil {
		return err
	}
	if !f.noFetch {
		if err := c.fetchMissing(); err != nil {
			return err
		}
	}
	limitHeap(c.env.CacheBytes)
	log := slog.New(slog.NewTextHandler(c.status.Out, nil))
	warn := func(err error) { log.Warn(err.Error()) }
	// The port tells a machine's services apart, and stays the same over a restart.
	c.engine.Store = onnx.StoreConfig(c.env.StoreOf(fmt.Sprint("serve-", address.Port), warn))
	engine, err := onnx.Open(c.engine)
	if err != nil {
		return err
	}
	defer engine.Close()
	listener, url, err := f.openListener(address)
	if err != nil {
		return err
	}
	log.Info("serving", "url", url, "device", engine.Device(), "store", engine.StoreStats().Folder)

	service := serving.ServiceConfig{APIKey: c.env.APIKey, QueueSize: c.env.QueueSize, Log: log}
	// Without a collection, the sweep erases what an earlier run has stored for one.
	source := func(context.Context) ([]sweep.Collection, error) { return nil, nil }
	if follower != nil {
		source, service.Lookup = follower.Collections, follower.Lookup
	}
	service.Sweeper = sweep.New(sweep.Config{
		Name:   func(context.Context) (string, error) { return "match2 serve", nil },
		Source: source, Scorers: []sweep.Scorer{{Cache: engine}}, Warn: warn,
	})
	ctx, stop := context.WithCancel(c.ctx)
	var sweeping sync.WaitGroup
	sweeping.Go(func() { service.Sweeper.Run(ctx) })
	defer sweeping.Wait()
	defer stop()
	return serving.Serve(ctx, listener, serving.NewHandler(engine, service))
}

// address refuses to open the service to a network by accident: any caller can name any tenant, and erase the store.
func (f serveFlags) address(apiKey string) (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil {
		return nil, fmt.Errorf("%w; give --listen a free HOST:PORT", err)
	}
	if !address.IP.IsLoopback() && apiKey == "" && !f.anonymous {
		return nil, fmt.Errorf("--listen %q would serve anyone who can reach it; "+
			"set MATCH2_API_KEY, or pass --allow-anonymous", f.listen)
	}
	return address, nil
}

// follower returns nil if no collection is named.
func (f serveFlags) follower(c *invocation) (*follow.Follower, error) {
	if f.connection.tenant != "" {
		return nil, usagef("stock Weaviate sends no tenant, so none can be followed")
	}
	if !c.flags.Changed("collection") {
		for _, name := range []string{"url", "api-key", "question-property", "answer", "set"} {
			if c.flags.Changed(name) {
				return nil, usagef("--%s needs --collection", name)
			}
		}
		return nil, nil
	}
	client, err := f.connection.client()
	if err != nil {
		return nil, err
	}
	name, _ := weaviate.CollectionName(f.connection.collection) // The client has checked it.
	return follow.New(c.ctx, client, name, f.settings.settings())
}

// limitHeap keeps Go's collector from letting garbage grow as large as the cache before it runs.
func limitHeap(cacheBytes uint64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(min(cacheBytes, math.MaxInt64/2)) + heapBesideCache)
	}
}

func (f serveFlags) openListener(address *net.TCPAddr) (_ net.Listener, url string, _ error) {
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, "", fmt.Errorf("%w; give --listen a free HOST:PORT", err)
	}
	if f.certificate == "" {
		return listener, "http://" + listener.Addr().String(), nil
	}
	certificate, err := tls.LoadX509KeyPair(f.certificate, f.key)
	if err != nil {
		listener.Close()
		return nil, "", fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
	}
	secure := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	return tls.NewListener(listener, secure), "https://" + listener.Addr().String(), nil
}
