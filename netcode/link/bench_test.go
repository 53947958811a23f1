package link_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
)

// A flow carries count copies of a message one way, and returns when all have come.
type flow func(m dusk.Message, count int) error

func both(send, receive func() error) error {
	sent := make(chan error, 1)
	go func() { sent <- send() }()
	if err := receive(); err != nil {
		return err
	}
	return <-sent
}

// bareFlow is a buffered socket. Its reader makes Messages with a [dusk.Reader], or
// else copies out bytes whose length it knows beforehand.
func bareFlow(b *testing.B, decode bool) flow {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(b, err)
	defer listener.Close()
	near, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(b, err)
	far, err := listener.Accept()
	require.NoError(b, err)
	b.Cleanup(func() {
		near.Close()
		far.Close()
	})
	w := bufio.NewWriter(near)
	r := bufio.NewReader(far)
	messages := dusk.NewReader(far)
	return func(m dusk.Message, count int) error {
		return both(func() error {
			for range count {
				w.WriteString(m.Wire())
			}
			return w.Flush()
		}, func() (err error) {
			buf := make([]byte, len(m.Wire()))
			for i := 0; i < count && err == nil; i++ {
				if decode {
					_, err = messages.Read()
				} else {
					_, err = io.ReadFull(r, buf)
				}
			}
			return err
		})
	}
}

func linkPair(b *testing.B, tr transport) (client, server *link.Link) {
	options := link.Options{Transports: []link.Transport{tr.Transport}, QueueLimit: 64 << 20}
	listener, err := link.Listen(tr.scheme+"://:0", options)
	require.NoError(b, err)
	defer listener.Close()
	client, err = link.Dial(b.Context(), listener.URL(), options)
	require.NoError(b, err)
	server, err = listener.Accept(b.Context())
	require.NoError(b, err)
	b.Cleanup(func() {
		client.Close()
		server.Close()
	})
	return client, server
}

func linkFlow(b *testing.B, tr transport) flow {
	client, server := linkPair(b, tr)
	return func(m dusk.Message, count int) error {
		return both(func() (err error) {
			for i := 0; i < count && err == nil; i++ {
				err = client.Send(m)
			}
			return err
		}, func() (err error) {
			for i := 0; i < count && err == nil; i++ {
				_, err = server.Receive(context.Background())
			}
			return err
		})
	}
}

// BenchmarkStream reports nanoseconds a message for each way to carry it. They take
// turns, and each figure is from the fastest round, which other processes disturbed
// least. The ratio of the medians, TCP's rate over the reader's, is given too.
func BenchmarkStream(b *testing.B) {
	const round = 10_000
	move := dusk.Byte(MSG_MOVE, 'n').For(195)
	for _, c := range []struct {
		name string
		dusk.Message
	}{
		{"11B", move},
		{"64B", dusk.List(1, move, dusk.Int(1, 2), dusk.Int(2, 3), dusk.String(3, "A goblin steps out of the shadow."))},
	} {
		b.Run(c.name, func(b *testing.B) {
			names, flows := []string{"bytes", "reader"}, []flow{bareFlow(b, false), bareFlow(b, true)}
			for _, tr := range transports {
				names, flows = append(names, tr.name), append(flows, linkFlow(b, tr))
			}
			times := make([][]time.Duration, len(flows))
			for b.Loop() {
				for i, carry := range flows {
					start := time.Now()
					require.NoError(b, carry(c.Message, round))
					times[i] = append(times[i], time.Since(start))
				}
			}
			for i, all := range times {
				slices.Sort(all)
				b.ReportMetric(float64(all[0])/round, "ns/"+names[i])
			}
			middle := b.N / 2
			b.ReportMetric(float64(times[1][middle])/float64(times[2][middle]), "median-ratio")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	for _, tr := range transports {
		b.Run(tr.name, func(b *testing.B) {
			client, server := linkPair(b, tr)
			go func() {
				for m, err := server.Receive(b.Context()); err == nil; m, err = server.Receive(b.Context()) {
					server.Send(m)
				}
			}()
			for b.Loop() {
				client.Send(hello)
				if _, err := client.Receive(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
