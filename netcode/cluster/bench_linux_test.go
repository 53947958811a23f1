package cluster_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/natstest"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// usage returns the processor time that a process has used, and its resident bytes.
func usage(pid int) (cpu time.Duration, resident int) {
	const (
		userTime, systemTime, residentPages = 11, 12, 21 // among the fields after the name
		tick                                = 10 * time.Millisecond
	)
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))), ") ")
	fields := strings.Fields(rest)
	number := func(i int) int { return must(strconv.Atoi(fields[i])) }
	return time.Duration(number(userTime)+number(systemTime)) * tick, number(residentPages) * os.Getpagesize()
}

// meter returns the function that reports what has been used since, for each operation: the
// processor time of this process and of all NATS servers, and the nodes' calls of the directory.
func (b *bed) meter(bench *testing.B) (report func()) {
	read := func() map[string]float64 {
		own, _ := usage(os.Getpid())
		totals := map[string]float64{"own-µs/op": float64(own.Microseconds())}
		for _, s := range b.nats {
			cpu, _ := usage(s.PID())
			totals["nats-µs/op"] += float64(cpu.Microseconds())
		}
		for _, n := range b.nodes {
			totals["reads/op"] += float64(n.line.reads.Load())
			totals["writes/op"] += float64(n.line.writes.Load())
			totals["requests/op"] += float64(n.line.requests.Load())
		}
		return totals
	}
	before := read()
	bench.ResetTimer()
	return func() {
		for unit, total := range read() {
			bench.ReportMetric((total-before[unit])/float64(bench.N), unit)
		}
	}
}

// visit is a player's whole stay: it connects, logs in, gets to a room and quits.
func visit(b *testing.B, url string, request room.Request) {
	ctx, stop := context.WithCancel(b.Context())
	loop := session.NewLoop()
	client := room.NewClient(loop, room.ClientOptions{})
	client.OnEnter(func(room.Entry) { stop() })
	client.OnRefused(func(_ room.Request, why *session.Refusal) {
		b.Error(why)
		stop()
	})
	client.Join(request)
	go loop.Run(ctx)
	require.ErrorIs(b, client.Redial(ctx, url, clientOptions(rand.Text())), context.Canceled)
}

func BenchmarkJoin(b *testing.B) {
	b.Run("no cluster", func(b *testing.B) {
		bed := newBed(b, nil)
		lobby := session.NewLoop()
		server := room.NewServer(lobby, room.Options{
			Server: session.ServerOptions{Login: accounts, Logger: quiet},
			Kinds:  map[string]room.Kind{"hall": {KeepOpen: true}},
		})
		listener := must(link.Listen("tcp://127.0.0.1:0", link.Options{}))
		go server.Serve(listener)
		go lobby.Run(b.Context())
		defer server.Shutdown(context.Background())
		defer bed.meter(b)()
		for b.Loop() {
			visit(b, listener.URL(), room.Request{Name: "hall", Kind: "hall"})
		}
	})

	servers := natstest.Start(b, 3)
	for _, place := range []string{"here", "elsewhere", "new"} {
		b.Run(place, func(b *testing.B) {
			bed := newBed(b, servers)
			bed.options.CheckpointEvery = time.Hour
			door := bed.start(1)[0]
			bed.adjust = func(o *room.Options) { o.Kinds["hall"] = room.Kind{} }
			host := bed.start(1)[0]
			request := room.Request{Name: "hall", Kind: "hall"}
			bed.seat("resident", host, request)
			if place == "here" {
				door = host
			}
			defer bed.meter(b)()
			for b.Loop() {
				if place == "new" {
					request.Name = rand.Text()
				}
				visit(b, door.url, request)
			}
		})
	}
}

// BenchmarkDirectory has 64 callers at once, on three connections to three servers.
func BenchmarkDirectory(b *testing.B) {
	const callers = 64
	bed := newBed(b, natstest.Start(b, 3))
	engines := []directory.Engine{bed.connect(), bed.connect(), bed.connect()}
	run := func(name string, newCaller func(e directory.Engine, key string) func() error) {
		b.Run(name, func(b *testing.B) {
			var (
				started, failed atomic.Int64
				calling         sync.WaitGroup
			)
			defer bed.meter(b)()
			for i := range callers {
				calling.Go(func() {
					call := newCaller(engines[i%len(engines)], directory.Name("bench", rand.Text()))
					for started.Add(1) <= int64(b.N) {
						if call() != nil {
							failed.Add(1)
						}
					}
				})
			}
			calling.Wait()
			b.ReportMetric(float64(failed.Load()), "failed")
		})
	}

	for _, size := range []int{100, 4096} {
		value := make([]byte, size)
		run(fmt.Sprint("write ", size), func(e directory.Engine, key string) func() error {
			var revision uint64
			return func() (err error) {
				revision, err = e.Swap(b.Context(), key, revision, value)
				if err != nil {
					key = directory.Name("bench", rand.Text())
				}
				return err
			}
		})
	}
	run("read 4096", func(e directory.Engine, key string) func() error {
		e.Swap(b.Context(), key, 0, make([]byte, 4096))
		return func() error {
			_, err := e.Get(b.Context(), key)
			return err
		}
	})
	engines[0].Subscribe("echo", func(data []byte, reply func([]byte)) { reply(data) })
	run("request", func(e directory.Engine, _ string) func() error {
		return func() error {
			_, err := e.Request(b.Context(), "echo", make([]byte, 100))
			return err
		}
	})

	b.Run("subscription", func(b *testing.B) {
		_, before := usage(bed.nats[0].PID())
		defer bed.meter(b)()
		var last string
		for range b.N {
			last = directory.Name("where", rand.Text())
			engines[0].Subscribe(last, func(_ []byte, reply func([]byte)) { reply(nil) })
		}
		bed.until("all have spread", func() bool {
			_, err := engines[1].Request(b.Context(), last, nil)
			return err == nil
		})
		_, after := usage(bed.nats[0].PID())
		b.ReportMetric(float64(after-before)/float64(b.N), "nats-B/op")
	})
}
