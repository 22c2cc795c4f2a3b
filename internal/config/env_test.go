package config

import (
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABadValueIsRefusedByName(t *testing.T) {
	for name, value := range map[string]string{
		"MATCH2_THREADS": "0", "MATCH2_QUEUE_SIZE": "1.5", "MATCH2_CACHE_SIZE": "lots", "MATCH2_GPU_MEMORY": "4",
		"MATCH2_STORE_SIZE": "10", "MATCH2_STORE_DISK_PERCENT": "0",
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, value)
			_, err := Load()
			assert.ErrorContains(t, err, name+` is "`+value+`": it must be`)
		})
	}
}

func TestEachServerHasAStoreOfItsOwn(t *testing.T) {
	t.Setenv("MATCH2_HOME", "/models")
	t.Setenv("MATCH2_STORE", "")
	t.Setenv("MATCH2_STORE_SIZE", "")
	config, err := Load()
	require.NoError(t, err)
	assert.Equal(t, "/models/store/serve-8090", config.StoreOf("serve-8090", nil).Folder)
	assert.EqualValues(t, 10<<30, config.StoreOf("serve-8090", nil).Bytes)
}

func TestSizesTakeUnits(t *testing.T) {
	byDefault := defaultCacheBytes(memlimit.FromCgroup) // The tests may run in a small container.
	for value, bytes := range map[string]uint64{"": byDefault, "0": 0, "512MiB": 512 << 20, "2 gb": 2e9} {
		t.Setenv("MATCH2_CACHE_SIZE", value)
		config, err := Load()
		require.NoError(t, err)
		assert.Equal(t, bytes, config.CacheBytes)
	}
}

func TestTheDefaultCacheFitsInTheContainer(t *testing.T) {
	assert.EqualValues(t, 256<<20, defaultCacheBytes(memlimit.Limit(1<<30)))
	assert.EqualValues(t, 1<<30, defaultCacheBytes(memlimit.Limit(64<<30)))
	assert.EqualValues(t, 1<<30, defaultCacheBytes(func() (uint64, error) { return 0, memlimit.ErrNoLimit }))
}
