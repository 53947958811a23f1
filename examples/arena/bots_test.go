package main

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/room"
)

// A meteredServer is a server that publishes its totals.
type meteredServer struct {
	process
	t       *testing.T
	metrics string
}

func startMetered(t *testing.T, flags ...string) meteredServer {
	p := start(t, append([]string{"serve", "--listen", "tcp://:0", "--bots", "0", "--patience", "2m", "--metrics", ":0"}, flags...)...)
	return meteredServer{p, t, regexp.MustCompile(`http://\S+`).FindString(p.log.String())}
}

// await returns the first of the published totals that meet a condition.
func (s meteredServer) await(condition func(room.Totals) bool) room.Totals {
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		response, err := http.Get(s.metrics)
		require.NoError(s.t, err)
		var vars struct{ Arena struct{ Totals room.Totals } }
		require.NoError(s.t, json.NewDecoder(response.Body).Decode(&vars))
		response.Body.Close()
		if condition(vars.Arena.Totals) {
			return vars.Arena.Totals
		}
		require.True(s.t, time.Now().Before(deadline), "%+v", vars.Arena.Totals)
	}
}

// awaitPlay waits until a number of players have sent about a second's worth of reports more.
func (s meteredServer) awaitPlay(players int) room.Totals {
	reports := func(t room.Totals) uint64 { return t.Received["replica_report"].Messages }
	before := reports(s.await(func(t room.Totals) bool { return t.Rooms.Seats == players && t.Away == 0 }))
	return s.await(func(t room.Totals) bool { return reports(t) > before+uint64(30*players) })
}

// startBots returns a function that stops them, as Ctrl-C does, and returns what they report.
func startBots(t *testing.T, args ...string) func() (code int, report string) {
	ctx, stop := context.WithCancel(t.Context())
	var stdout lockedText
	exit := make(chan int, 1)
	go func() {
		exit <- run(ctx, append([]string{"bots", "--for", "1h", "--patience", "2m"}, args...), &stdout, t.Output())
	}()
	return func() (int, string) {
		stop()
		return <-exit, stdout.String()
	}
}

// proxy passes connections on to a server. The function that it returns breaks those that it has.
func proxy(t *testing.T, url string) (string, func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var conns sync.Map
	cut := func() {
		for conn := range conns.Range {
			conn.(net.Conn).Close()
		}
	}
	t.Cleanup(func() {
		listener.Close()
		cut()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", strings.TrimPrefix(url, "tcp://"))
			if err != nil {
				client.Close()
				continue
			}
			conns.Store(client, nil)
			conns.Store(server, nil)
			go io.Copy(server, client)
			go io.Copy(client, server)
		}
	}()
	return "tcp://" + listener.Addr().String(), cut
}

func TestBotsPlayInTheirRoomsAndGetTheirSeatsBack(t *testing.T) {
	server := startMetered(t, "--mode", "flag")
	url, cut := proxy(t, server.url)
	stop := startBots(t, "--players", "4", "--rooms", "2", url)
	totals := server.awaitPlay(4)
	require.Equal(t, 2, totals.Rooms.Open)
	require.Positive(t, totals.Timers["tick arena"].Count)
	require.Positive(t, totals.Sent["cue"].Messages)

	cut()
	server.await(func(t room.Totals) bool { return t.Resumes >= 4 })
	totals = server.awaitPlay(4)
	code, report := stop()
	require.Equal(t, `{"players":4,"rooms":2,"nodes":1,"resumed":4,"lost":0}`+"\n", report)
	require.Zero(t, code)
	require.EqualValues(t, 4, totals.Rooms.Joins)
	require.Zero(t, totals.Stats.Invalid)
	server.await(func(t room.Totals) bool { return t.Rooms.Open == 0 })
}

func TestBotsWithNoServerAtTheEndAreLost(t *testing.T) {
	server := startMetered(t)
	stop := startBots(t, "--players", "2", "--rooms", "1", server.url)
	server.awaitPlay(2)
	server.stop()
	server.wait()
	time.Sleep(time.Second) // the longest that a bot can take to notice
	code, report := stop()
	require.Equal(t, `{"players":2,"rooms":1,"nodes":1,"resumed":0,"lost":2}`+"\n", report)
	require.Equal(t, 1, code)

	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	var stdout, stderr strings.Builder
	require.Equal(t, 1, run(t.Context(), []string{"bots", "--for", "100ms", "tcp://" + silent.Addr().String()}, &stdout, &stderr))
	require.Contains(t, stderr.String(), "Player 1: no server has let it in")
	require.Equal(t, `{"players":12,"rooms":0,"nodes":0,"resumed":0,"lost":12}`+"\n", stdout.String())
}
