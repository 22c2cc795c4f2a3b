package onnx

import (
	"match2/internal/config"
)

// Config says where an Engine finds its files, and what it may use of the machine.
type Config struct {
	Home       string // empty means MATCH2_HOME, or else the folder that match2 fetch uses by default
	Library    string // an ONNX Runtime library to use instead of the one beside the program or under Home
	Device     string // as MATCH2_DEVICE; empty means auto
	Precision  string // as MATCH2_PRECISION; empty means auto
	GPUBytes   uint64 // the most GPU memory for each encoder; 0 means 2 GiB
	Threads    int    // 0 means every core
	CacheBytes uint64 // of memory; 0 means no cache there
	Store      StoreConfig
	// Profile makes closing leave ONNX Runtime's profile of each encoder, in a file whose path starts so.
	// It slows scoring.
	Profile string
	// Warn is told when a replaced bundle cannot be loaded, and the old one goes on serving.
	Warn func(error)
}

// StoreConfig puts the encodings that sweeps store on disk. With its zero value they are in memory.
type StoreConfig struct {
	Folder      string      // this Engine's own; it gets a number after its name while another holds it
	Bytes       uint64      // as MATCH2_STORE_SIZE
	DiskPercent int         // as MATCH2_STORE_DISK_PERCENT; 0 means 100
	Warn        func(error) // is told of the first fault of each kind
}

// ConfigFromEnv reads the MATCH2_ variables, as the match2 command does. It leaves out the store,
// whose folder each process must have to itself.
func ConfigFromEnv() (Config, error) {
	env, err := config.Load()
	return Config{
		Home: env.Home, Library: env.Library, Device: env.Device, Precision: env.Precision, GPUBytes: env.GPUBytes,
		Threads: env.Threads, CacheBytes: env.CacheBytes,
	}, err
}
