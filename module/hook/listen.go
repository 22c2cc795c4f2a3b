package hook

import (
	"net"
	"strings"
)

var listenHost string

// ListenOn records the server's --host. Stock Weaviate opens its other ports on every interface regardless.
func ListenOn(host string) { listenHost = host }

// ListenHost returns what stands before ":port" for the ports that clients use.
func ListenHost() string { return BeforePort(listenHost) }

// BeforePort returns a host as it stands before ":port". An empty one means every interface.
func BeforePort(host string) string { return strings.TrimSuffix(net.JoinHostPort(host, ""), ":") }
