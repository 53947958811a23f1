package rpc_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/rpc/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// A namespace is a network namespace with no name. One thread lives in it, and it goes
// with that thread and its sockets.
type namespace struct {
	link.Network // nil: QUIC needs only ListenPacket
	t            *testing.T
	thread       int
	jobs         chan func()
}

// skipNATs skips the test, or fails it if DUSK_REQUIRE_NAT is set.
func skipNATs(t *testing.T, why string, err error) {
	if os.Getenv("DUSK_REQUIRE_NAT") != "" {
		t.Fatalf("DUSK_REQUIRE_NAT is set, but %s: %v", why, err)
	}
	t.Skipf("%s: %v", why, err)
}

func newNamespace(t *testing.T) *namespace {
	n := &namespace{t: t, jobs: make(chan func())}
	t.Cleanup(func() { close(n.jobs) })
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends with the goroutine
		for job := range n.jobs {
			job()
		}
	}()
	var err error
	n.do(func() {
		n.thread = unix.Gettid()
		err = unix.Unshare(unix.CLONE_NEWNET)
	})
	if err != nil {
		skipNATs(t, "this user can't make network namespaces", err)
	}
	return n
}

func (n *namespace) do(job func()) {
	done := make(chan struct{})
	n.jobs <- func() {
		defer close(done)
		job()
	}
	<-done
}

func (n *namespace) ListenPacket(network, address string) (socket net.PacketConn, err error) {
	n.do(func() { socket, err = net.ListenPacket(network, address) })
	return socket, err
}

func (n *namespace) try(script string) (err error) {
	var output []byte
	n.do(func() { output, err = exec.Command("sh", "-ec", script).CombinedOutput() })
	if err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func (n *namespace) run(format string, args ...any) {
	require.NoError(n.t, n.try(fmt.Sprintf(format, args...)))
}

// newInternet returns the namespace that routes between the homes, and has the relay at 192.0.2.1.
func newInternet(t *testing.T) *namespace {
	for _, tool := range []string{"ip", "nft"} {
		if _, err := exec.LookPath(tool); err != nil {
			skipNATs(t, "it takes iproute2 and nftables", err)
		}
	}
	n := newNamespace(t)
	if err := n.try(`
		ip link add name probe0 type veth peer name probe1
		echo 1 >/proc/sys/net/ipv4/ip_forward
		nft 'add table probe; add chain probe out { type nat hook postrouting priority 100; }; add rule probe out oifname probe0 masquerade'`,
	); err != nil {
		skipNATs(t, "this kernel can't make NATs", err)
	}
	n.run("ip link set lo up; ip address add 192.0.2.1/32 dev lo")
	return n
}

// newHome returns a machine at 192.168.0.2, behind a router whose public address is 198.51.N.2.
func (internet *namespace) newHome(number int, masquerade string) *namespace {
	router, machine := newNamespace(internet.t), newNamespace(internet.t)
	internet.run(`
		ip link add name home%[1]d up type veth peer name wan netns %[2]d
		ip address add 198.51.%[1]d.1/24 dev home%[1]d`, number, router.thread)
	router.run(`
		ip link set wan up
		ip address add 198.51.%[1]d.2/24 dev wan
		ip route add default via 198.51.%[1]d.1
		ip link add name lan up type veth peer name eth netns %[2]d
		ip address add 192.168.0.1/24 dev lan
		echo 1 >/proc/sys/net/ipv4/ip_forward
		nft 'add table home
			add chain home out { type nat hook postrouting priority 100; }
			add rule home out oifname wan %[3]s
			add chain home in { type filter hook input priority 0; policy drop; }'`, number, machine.thread, masquerade)
	machine.run("ip link set eth up; ip address add 192.168.0.2/24 dev eth; ip route add default via 192.168.0.1")
	return machine
}

func TestDirectTrafficThroughRealNATs(t *testing.T) {
	internet := newInternet(t)
	listener, err := link.Listen("quic://192.0.2.1:7423", link.Options{Network: internet, Transports: linkOver(nil).Transports})
	require.NoError(t, err)
	loop := session.NewLoop()
	options := withFeatures()
	options.Server.Logger = quiet
	relay := rpc.NewRelay(loop, options)
	go loop.Run(t.Context())
	go relay.Serve(listener)
	defer relay.Shutdown(context.Background())

	var all []*talker
	join := func(home *namespace) *talker {
		p := newTalker(newPeer(rpc.Follow))
		p.OnMember(func(other rpc.Player) { p.Consent(other.ID, true) })
		options := talkerOver(home, "someone")
		options.Logger = quiet
		options.Link.HandshakeTimeout = time.Minute
		p.session, err = session.Dial(t.Context(), listener.URL(), p.loop, options)
		require.NoError(t, err)
		all = append(all, p)
		return p
	}
	until := func(what string, done func() bool) {
		for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
			require.True(t, time.Now().Before(deadline), what)
			for _, p := range all {
				p.loop.Poll()
			}
		}
	}
	whisper := func(from, to *talker) {
		to.heard = nil
		from.whisper.Send(to.Self(), game.MsgSay{Text: "psst"})
		until("a whisper", func() bool { return len(to.heard) > 0 })
		require.Equal(t, []string{fmt.Sprint(from.Self(), " psst")}, to.heard)
	}

	ada := join(internet.newHome(1, "masquerade"))
	bob := join(internet.newHome(2, "masquerade"))
	until("a link", func() bool { return ada.Route(bob.Self()) == rpc.ViaLink && bob.Route(ada.Self()) == rpc.ViaLink })
	whisper(ada, bob)
	whisper(bob, ada)

	// This router takes a new port for each destination, so the one that the relay saw is no use.
	eve := join(internet.newHome(3, "masquerade fully-random"))
	until("a route", func() bool { return ada.Route(eve.Self()) != rpc.NoRoute && eve.Route(ada.Self()) != rpc.NoRoute })
	whisper(ada, eve)
	whisper(eve, ada)

	internet.run("echo 0 >/proc/sys/net/ipv4/ip_forward") // now the homes reach only the relay
	whisper(ada, bob)
	require.Equal(t, rpc.ViaRelay, ada.Route(bob.Self()))
}
