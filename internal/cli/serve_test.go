package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestServeNeedsAKeyBeyondLoopback(t *testing.T) {
	refusal := func(flags serveFlags, key string) error {
		_, err := flags.address(key)
		return err
	}
	for _, listen := range []string{"127.0.0.1:8090", "127.8.0.1:0", "[::1]:8090", "localhost:8090"} {
		assert.NoError(t, refusal(serveFlags{listen: listen}, ""), listen)
	}
	for _, listen := range []string{"0.0.0.0:8090", ":8090", "", "[::]:8090", "192.0.2.1:8090"} {
		assert.ErrorContains(t, refusal(serveFlags{listen: listen}, ""), "set MATCH2_API_KEY", listen)
		assert.NoError(t, refusal(serveFlags{listen: listen}, "key"), listen)
		assert.NoError(t, refusal(serveFlags{listen: listen, anonymous: true}, ""), listen)
	}
	assert.ErrorContains(t, refusal(serveFlags{listen: "8090"}, "key"), "HOST:PORT")
}
