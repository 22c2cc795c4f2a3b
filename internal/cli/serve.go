package cli

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"match2/internal/backstage"
	"match2/internal/env"
	"match2/internal/serving/service"
	"match2/internal/store"
	"match2/onnx"
)

const heapBesideCache = 64<<20 + store.QueueBytes

type serveFlags struct {
	listen, certificate, key string
	noFetch                  bool
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Score and embed over HTTP",
		Long: `Serve every model over HTTP: POST /v2/rerank in Cohere's shape, and the routes that Weaviate's
reranker-transformers and text2vec-transformers call. Missing weights are fetched first.
Encoded texts are kept on disk, in MATCH2_STORE. On SIGTERM it finishes the requests it has begun.

` + env.Help(),
		Example: `  match2 serve --listen 127.0.0.1:8090
  curl 127.0.0.1:8090/v2/rerank -d '{"query": "undo my last commit", "documents": [
    {"question": "How do I take back a commit?", "answer": "Run git reset --soft HEAD~1."}]}'`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return serve(command, flags) },
	}
	command.Flags().StringVar(&flags.listen, "listen", "127.0.0.1:8090", "`address` to listen on")
	command.Flags().StringVar(&flags.certificate, "tls-cert", "", "serve HTTPS with the PEM certificate in this `file`")
	command.Flags().StringVar(&flags.key, "tls-key", "", "`file` with the certificate's private key")
	command.Flags().BoolVar(&flags.noFetch, "no-fetch", false, "fail rather than download a missing file")
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return command
}

func serve(command *cobra.Command, flags serveFlags) error {
	config, err := env.Load()
	if err != nil {
		return err
	}
	if !flags.noFetch {
		if err := fetchMissing(command, config); err != nil {
			return err
		}
	}
	limitHeap(config.CacheBytes)
	log := slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil))
	settings := engineConfig(command, config)
	settings.Store = config.StoreOf(flags.storeName(), func(err error) { log.Warn(err.Error()) })
	engine, err := onnx.Open(settings)
	if err != nil {
		return err
	}
	defer engine.Close()
	listener, url, err := flags.openListener()
	if err != nil {
		return err
	}
	if address, isTCP := listener.Addr().(*net.TCPAddr); isTCP && !address.IP.IsLoopback() && config.APIKey == "" {
		log.Warn("anyone who can reach this address may use the service; set MATCH2_API_KEY")
	}
	log.Info("serving", "url", url, "device", engine.Device(), "store", backstage.EngineOf(engine).StoreStats().Folder)
	handler := service.New(engine, service.Config{APIKey: config.APIKey, QueueSize: config.QueueSize, Log: log})
	return service.Serve(command.Context(), listener, handler)
}

// storeName goes by the port, which tells a machine's services apart and stays the same over a restart.
func (f serveFlags) storeName() string {
	_, port, _ := net.SplitHostPort(f.listen) // A bad address is refused when it is opened.
	number, _ := net.LookupPort("tcp", port)
	return fmt.Sprint("serve-", number)
}

// limitHeap keeps Go's collector from letting garbage grow as large as the cache before it runs.
func limitHeap(cacheBytes uint64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(min(cacheBytes, math.MaxInt64/2)) + heapBesideCache)
	}
}

func (f serveFlags) openListener() (listener net.Listener, url string, err error) {
	var certificate tls.Certificate
	if f.certificate != "" {
		if certificate, err = tls.LoadX509KeyPair(f.certificate, f.key); err != nil {
			return nil, "", fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
		}
	}
	if listener, err = net.Listen("tcp", f.listen); err != nil {
		return nil, "", fmt.Errorf("%w; give --listen a free HOST:PORT", err)
	}
	if f.certificate == "" {
		return listener, "http://" + listener.Addr().String(), nil
	}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	return tls.NewListener(listener, config), "https://" + listener.Addr().String(), nil
}
