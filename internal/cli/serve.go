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

	"match2/internal/config"
	"match2/internal/serving"
	"match2/onnx"
)

// heapBesideCache is for requests, and for the 32 MiB that may wait to be written to the store.
const heapBesideCache = 96 << 20

type serveFlags struct {
	listen, certificate, key string
	noFetch                  bool
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Score and embed over HTTP",
		Long: `Serve every model over HTTP: the rerank APIs of Cohere, Jina, vLLM, Infinity and TEI, and the routes that
Weaviate's reranker-transformers and text2vec-transformers call. Missing weights are fetched first.
Encoded texts are kept on disk, in MATCH2_STORE. On SIGTERM it finishes the requests it has begun.

` + config.Help(),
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
	env, err := config.Load()
	if err != nil {
		return err
	}
	if !flags.noFetch {
		if err := fetchMissing(command, env); err != nil {
			return err
		}
	}
	limitHeap(env.CacheBytes)
	log := slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil))
	settings, err := engineConfig(command)
	if err != nil {
		return err
	}
	settings.Store = onnx.StoreConfig(env.StoreOf(flags.storeName(), func(err error) { log.Warn(err.Error()) }))
	engine, err := onnx.Open(settings)
	if err != nil {
		return err
	}
	defer engine.Close()
	listener, url, err := flags.openListener()
	if err != nil {
		return err
	}
	if address, isTCP := listener.Addr().(*net.TCPAddr); isTCP && !address.IP.IsLoopback() && env.APIKey == "" {
		log.Warn("anyone who can reach this address may use the service; set MATCH2_API_KEY")
	}
	log.Info("serving", "url", url, "device", engine.Device(), "store", engine.StoreStats().Folder)
	handler := serving.NewHandler(engine, serving.ServiceConfig{APIKey: env.APIKey, QueueSize: env.QueueSize, Log: log})
	return serving.Serve(command.Context(), listener, handler)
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
	env := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	return tls.NewListener(listener, env), "https://" + listener.Addr().String(), nil
}
