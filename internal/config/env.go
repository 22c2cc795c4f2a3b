// Package config holds what the command and the module both take from their environment:
// the MATCH2_ variables, the home folder, the running program and its release.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
)

// Env holds the variables' values, or their defaults.
type Env struct {
	Home        string
	Library     string
	FetchFrom   string
	Device      string
	Precision   string
	GPUBytes    uint64
	Threads     int // 0 when not set
	CacheBytes  uint64
	QueueSize   int
	APIKey      string
	URLs        []string
	ExposureLog string
	Store       Store // Its Folder holds the stores of all processes; see StoreOf.
}

// Store converts to an onnx.StoreConfig.
type Store struct {
	Folder      string
	Bytes       uint64
	DiskPercent int
	Warn        func(error)
}

type variable struct {
	name, help string
	set        func(*Env, string) error
}

var variables = []variable{
	{"MATCH2_HOME", "folder of models and the runtime library (default: the folder match2 in the user's cache folder)",
		func(*Env, string) error { return nil }}, // Home reads it.
	{"MATCH2_ONNXRUNTIME", "ONNX Runtime library to load, 1.31 or later " +
		"(default: the one beside the program, else the one that match2 fetch installs)",
		func(c *Env, v string) (err error) { c.Library, err = filepath.Abs(v); return err }},
	{"MATCH2_FETCH_FROM", "folder to take weights and the runtime library from, instead of downloading them",
		func(c *Env, v string) error { c.FetchFrom = v; return nil }},
	{"MATCH2_DEVICE", "where the encoders run: auto, cpu, cuda or cuda:N " +
		"(default: auto, which is cuda where that works)",
		func(c *Env, v string) error { c.Device = v; return nil }},
	{"MATCH2_PRECISION", "arithmetic of the encoders: auto, int8, fp16 or fp32 " +
		"(default: auto, which is fp16 on CUDA, else each model's own)",
		func(c *Env, v string) error { c.Precision = v; return nil }},
	{"MATCH2_GPU_MEMORY", "most GPU memory for each loaded encoder (default: 2GiB)",
		func(c *Env, v string) error { return gpuSize(&c.GPUBytes, v) }},
	{"MATCH2_THREADS", "most cores that scoring uses at once, except under mixed load " +
		"(default: all; Weaviate keeps a quarter, and at least one, for the database)",
		func(c *Env, v string) error { return count(&c.Threads, v) }},
	{"MATCH2_CACHE_SIZE", "most memory for encoded questions and answers, such as 4GiB; 0 for none " +
		"(default: 1GiB, or a quarter of the container's memory limit if that is less)",
		func(c *Env, v string) error { return size(&c.CacheBytes, v) }},
	{"MATCH2_STORE", "folder in which each Weaviate and match2 serve keeps encoded texts on disk " +
		"(default: store in MATCH2_HOME)",
		func(c *Env, v string) (err error) { c.Store.Folder, err = filepath.Abs(v); return err }},
	{"MATCH2_STORE_SIZE", "most disk space for one process's store, from 1MiB up; 0 keeps it in memory " +
		"(default: 10GiB)",
		func(c *Env, v string) error { return storeSize(&c.Store.Bytes, v) }},
	{"MATCH2_STORE_DISK_PERCENT", "how full the store may make its disk, 1 to 100 " +
		"(default: 85, as Weaviate turns read-only at 90)",
		func(c *Env, v string) (err error) { c.Store.DiskPercent, err = between(1, 100, v); return err }},
	{"MATCH2_QUEUE_SIZE", "most requests waiting or being scored; more are refused (default: 256)",
		func(c *Env, v string) error { return count(&c.QueueSize, v) }},
	{"MATCH2_API_KEY", "key that match2 serve demands, and that Weaviate sends to MATCH2_URL (default: none)",
		func(c *Env, v string) error { c.APIKey = strings.TrimSpace(v); return nil }},
	{"MATCH2_URL", "addresses of match2 serve replicas, with commas between, that score for Weaviate (default: none)",
		func(c *Env, v string) error { c.URLs = strings.Split(v, ","); return nil }},
	{"MATCH2_EXPOSURE_LOG", "file to which Weaviate appends each query's ids, ranks and scores (default: none)",
		func(c *Env, v string) error { c.ExposureLog = v; return nil }},
}

// Load refuses a bad value rather than fall back on the default.
func Load() (Env, error) {
	env := Env{CacheBytes: defaultCacheBytes(memlimit.FromCgroup), QueueSize: 256}
	env.Store = Store{Bytes: 10 * humanize.GiByte, DiskPercent: 85}
	for _, v := range variables {
		if value := os.Getenv(v.name); value != "" {
			if err := v.set(&env, value); err != nil {
				return Env{}, fmt.Errorf("%s is %q: %w", v.name, value, err)
			}
		}
	}
	var err error
	if env.Home, err = Home(); err != nil {
		return Env{}, err
	}
	env.Store.Folder = cmp.Or(env.Store.Folder, filepath.Join(env.Home, "store"))
	return env, nil
}

func defaultCacheBytes(containerLimit memlimit.Provider) uint64 {
	limit, err := containerLimit()
	if err != nil {
		return humanize.GiByte // There is no limit.
	}
	return min(humanize.GiByte, limit/4)
}

// Home returns the folder of the models and the runtime library.
func Home() (string, error) {
	if home := os.Getenv("MATCH2_HOME"); home != "" {
		return filepath.Abs(home)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("set MATCH2_HOME to a folder for the models: %w", err)
	}
	return filepath.Join(cache, "match2"), nil
}

// StoreOf returns the store of the server that has this name at every start.
func (c Env) StoreOf(name string, warn func(error)) Store {
	own := c.Store
	own.Folder, own.Warn = filepath.Join(own.Folder, name), warn
	return own
}

// Help describes every variable.
func Help() string {
	var help strings.Builder
	help.WriteString("Environment:")
	for _, v := range variables {
		fmt.Fprintf(&help, "\n  %-25s %s", v.name, v.help)
	}
	return help.String()
}

func count(target *int, value string) (err error) {
	if *target, err = strconv.Atoi(value); err != nil || *target < 1 {
		return errors.New("it must be a whole number of 1 or more")
	}
	return nil
}

func between(least, most int, value string) (int, error) {
	number, err := strconv.Atoi(value)
	if err != nil || number < least || number > most {
		return 0, fmt.Errorf("it must be a whole number from %d to %d", least, most)
	}
	return number, nil
}

func storeSize(target *uint64, value string) error {
	if size(target, value) != nil || *target > 0 && *target < humanize.MiByte {
		return errors.New("it must be 0, or a size of 1MiB or more, such as 50GiB")
	}
	return nil
}

func gpuSize(target *uint64, value string) error {
	if size(target, value) != nil || *target < humanize.MiByte {
		return errors.New("it must be a size of 1MiB or more, such as 4GiB")
	}
	return nil
}

func size(target *uint64, value string) (err error) {
	if *target, err = humanize.ParseBytes(value); err != nil {
		return errors.New("it must be a size, such as 512MiB or 4GiB")
	}
	return nil
}
