// Package register links reranker-match2 into Weaviate, with the scorer that the MATCH2_ variables ask for.
// The Weaviate build imports it for that effect.
package register

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/sirupsen/logrus"

	"match2/internal/config"
	"match2/module"
	"match2/module/hook"
	"match2/onnx"
	"match2/reranker"
	"match2/reranker/remote"
)

func init() {
	hook.Provide(func(host func() hook.Host) hook.Module { return module.New(host, openScorer) })
}

func openScorer(env config.Env, log logrus.FieldLogger) (reranker.Scorer, error) {
	if len(env.URLs) > 0 {
		log.WithField("action", "startup").WithField("replicas", len(env.URLs)).Info("scoring at MATCH2_URL")
		scorer, err := remote.New(env.URLs, env.APIKey)
		if err != nil {
			return nil, fmt.Errorf("MATCH2_URL: %w", err)
		}
		return scorer, nil
	}
	settings, err := onnx.ConfigFromEnv()
	if err != nil {
		return nil, err
	}
	if settings.Threads == 0 {
		// The database keeps a quarter of the cores, and at least one, for its own work.
		cores := runtime.GOMAXPROCS(0)
		settings.Threads = max(1, cores-max(1, cores/4))
	}
	settings.Warn = func(err error) { log.WithField("action", "reload_model").Warn(err) }
	warn := func(err error) { log.WithField("action", "store").Warn(err) }
	settings.Store = onnx.StoreConfig(env.StoreOf(storeName(), warn))
	engine, err := onnx.Open(settings)
	if err != nil {
		return nil, err
	}
	log.WithFields(logrus.Fields{
		"action": "startup", "threads": settings.Threads, "device": engine.Device(),
		"store": engine.StoreStats().Folder,
	}).Info("scoring in this process")
	return engine, nil
}

// storeName differs between a machine's nodes, and stays the same across restarts.
func storeName() string {
	// After an error the path is empty, and nodes still get a store each.
	data, _ := filepath.Abs(cmp.Or(os.Getenv("PERSISTENCE_DATA_PATH"), "data"))
	hash := sha256.Sum256([]byte(os.Getenv("CLUSTER_HOSTNAME") + " " + data))
	return fmt.Sprintf("weaviate-%x", hash[:4])
}
