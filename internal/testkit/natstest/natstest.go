// Package natstest runs real NATS servers on loopback, for tests.
package natstest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
)

// patience is long, for a busy machine.
const patience = time.Minute

// A Server is one process. Its methods fail the test on any error.
type Server struct {
	t       testing.TB
	name    string
	address string
	store   string
	command []string
	process *exec.Cmd // nil while it is down
}

// A Cluster is the servers of one NATS system.
type Cluster []*Server

// Start runs a system of so many servers with JetStream, which ends with the test. Each is
// also given the flags. With no nats-server on the PATH the test is skipped, or fails if
// DUSK_REQUIRE_NATS is set.
func Start(t testing.TB, size int, flags ...string) Cluster {
	t.Helper()
	program := find(t)
	var routes []string
	for range size {
		routes = append(routes, "nats://"+FreeAddress(t))
	}
	var cluster Cluster
	for i := range size {
		s := &Server{t: t, name: fmt.Sprint("n", i), address: FreeAddress(t), store: filepath.Join(t.TempDir(), "store")}
		host, port, _ := net.SplitHostPort(s.address)
		s.command = slices.Concat([]string{program, "-js", "-sd", s.store, "-n", s.name, "-a", host, "-p", port}, flags)
		if size > 1 {
			s.command = append(s.command, "--cluster_name", "test", "--cluster", routes[i], "--routes", strings.Join(routes, ","))
		}
		t.Cleanup(s.Kill)
		s.Restart()
		cluster = append(cluster, s)
	}
	return cluster
}

func find(t testing.TB) string {
	program, err := exec.LookPath("nats-server")
	if err != nil {
		require.Empty(t, os.Getenv("DUSK_REQUIRE_NATS"), "DUSK_REQUIRE_NATS is set: %v", err)
		t.Skip("no nats-server on the PATH: go install github.com/nats-io/nats-server/v2@v2.15.3")
	}
	return program
}

// given has the addresses that FreeAddress has returned.
var given sync.Map

// FreeAddress returns a loopback address for a process that may be started again. Its port
// is below those that the system gives out, so that no other socket takes it meanwhile.
func FreeAddress(t testing.TB) string {
	for range 1000 {
		address := fmt.Sprint("127.0.0.1:", 10000+rand.N(20000))
		if _, isTaken := given.LoadOrStore(address, true); isTaken {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			return address
		}
	}
	t.Fatal("no port is free")
	return ""
}

// Restart starts a server that is down, with the data that it had, and waits until it listens.
func (s *Server) Restart() {
	s.process = exec.Command(s.command[0], s.command[1:]...)
	require.NoError(s.t, s.process.Start())
	require.Eventually(s.t, func() bool {
		conn, err := net.Dial("tcp", s.address)
		if err == nil {
			conn.Close()
		}
		return err == nil
	}, patience, 20*time.Millisecond, "nats-server doesn't listen")
}

// Kill ends the process without warning.
func (s *Server) Kill() {
	if s.process != nil {
		s.process.Process.Kill()
		s.process.Wait()
		s.process = nil
	}
}

// Wipe removes the data of a server that is down.
func (s *Server) Wipe() { require.NoError(s.t, os.RemoveAll(s.store)) }

// PID returns the id of a server's process.
func (s *Server) PID() int { return s.process.Process.Pid }

// URL names all the servers.
func (c Cluster) URL() string {
	var urls []string
	for _, s := range c {
		urls = append(urls, "nats://"+s.address)
	}
	return strings.Join(urls, ",")
}

// Leader returns the server that takes a bucket's writes.
func (c Cluster) Leader(bucket string) *Server {
	t := c[0].t
	conn, err := nats.Connect(c.URL(), nats.Timeout(patience))
	require.NoError(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(t, err)

	leader := -1
	require.Eventually(t, func() bool {
		stream, err := js.Stream(context.Background(), "KV_"+bucket)
		if err == nil {
			leader = slices.IndexFunc(c, func(s *Server) bool { return s.name == stream.CachedInfo().Cluster.Leader })
		}
		return leader >= 0
	}, patience, 100*time.Millisecond, "the bucket has no leader")
	return c[leader]
}
