package localnode

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"sync"
)

// Ports are drawn below the kernel's ephemeral range, where no outgoing connection can take one meanwhile.
const firstPort, portCount = 20000, 12000

// claims keeps its sockets open until the process ends.
var claims sync.Map

// FreePorts fills each target that is 0 with a loopback port that nothing listens on, and checks the others.
func FreePorts(targets ...*int) error {
	for _, target := range targets {
		if *target < 0 || *target > math.MaxUint16 {
			return fmt.Errorf("%d is not a port; give a number from 1 to %d", *target, math.MaxUint16)
		}
		if *target != 0 {
			if err := probe(*target); err != nil {
				return fmt.Errorf("cannot use port %d: %w; stop what listens there, or choose another", *target, err)
			}
			continue
		}
		for tries := 0; *target == 0; tries++ {
			if tries == portCount {
				return errors.New("found no free port on 127.0.0.1")
			}
			if port := firstPort + 2*rand.IntN(portCount/2); claim(port) && probe(port) == nil {
				*target = port
			}
		}
	}
	return nil
}

// claim reserves an even port and the next one, by holding the next one's UDP side. Otherwise another process, such as
// another package's tests, could draw the port while its server is starting or stopped.
func claim(port int) bool {
	marker, err := net.ListenPacket("udp", loopback(port+1))
	if err == nil {
		claims.Store(port, marker)
	}
	return err == nil
}

func probe(port int) error {
	listener, err := net.Listen("tcp", loopback(port))
	if err != nil {
		return err
	}
	return listener.Close()
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }
