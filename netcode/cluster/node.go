package cluster

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// A Node is a [room.Server] in a cluster. Clients' wishes and [room.Server.Move] reach rooms
// on any node. The server's other methods know only this one's rooms and players.
type Node struct {
	*room.Server
	*member

	game     room.Options // as the game gave them
	visitors session.Key[*visitor]
	census   census
	post     postOffice
	// matching has a lock for each kind, so that those who want any room don't each open one.
	matching map[string]*sync.Mutex
}

// NewNode is [room.NewServer] for a cluster. It seats nobody until [Node.Start].
//
// A [room.Options.Place] runs first, and its here function finds the room on any node.
// A [room.Kind.Check] runs on the node that the player is leaving, so every node needs it.
//
// With a Directory, the sessions' Resume.Keep defaults to two thirds of the lease. A client that
// waited for longer on a node that has died would be late for its room on the next.
func NewNode(lobby *session.Loop, rooms room.Options, options Options) *Node {
	n := &Node{game: rooms, matching: make(map[string]*sync.Mutex)}
	n.member = newMember(n, "room", rooms.Server.Logger, options)
	n.census = census{node: n, rooms: make(map[string]room.Info), vacant: make(map[string]*vacancies)}
	n.post = postOffice{node: n, boxes: make(map[string]*mailbox)}

	rooms.Kinds = make(map[string]room.Kind)
	for name, kind := range n.game.Kinds {
		n.matching[name] = new(sync.Mutex)
		kind.Open = n.underClaim(kind.Open)
		rooms.Kinds[name] = kind
	}
	if options.Directory != nil {
		rooms.Server.Resume.Keep = cmp.Or(rooms.Server.Resume.Keep, n.options.Lease*2/3)
	}
	rooms.Server.Login = n.login
	rooms.Place = n.place
	rooms.OnChange = n.roomChanged
	n.Server = room.NewServer(lobby, rooms)
	lobby.OnLeave(n.leave)
	return n
}

// Start takes a lease, and tells the other nodes the URL at which players reach this one.
// That is one for [link.Dial], such as a listener's own.
func (n *Node) Start(ctx context.Context, url string) error {
	return n.start(ctx, url, map[string]directory.Handler{listSubject: n.answerList})
}

func (n *Node) kinds() []string { return slices.Collect(maps.Keys(n.game.Kinds)) }

func (n *Node) load() int { return n.census.load() }

func (n *Node) roomChanged(info room.Info) {
	n.census.update(info.Name)
	if n.game.OnChange != nil {
		n.game.OnChange(info)
	}
}

// Fence reports whether this node is sure that no other has the room. A room's rules ask
// before they write outside it, to a database say. It is false from a fifth of a lease before
// that could end, and true again if the lease is renewed in time, or nobody took the room.
//
// A process can freeze between asking and writing. Against that, store the token with each
// write, and have the store refuse a lower one: it rises with each claim of the room.
func (n *Node) Fence(r *room.Room) (token uint64, held bool) {
	if n.claims.Room(r.Name()) != (tenant{r, n}) {
		return 0, false
	}
	return n.claims.Fence(r.Name())
}

// Drain has the node open no more rooms, and waits until those that it has are closed. Players
// still log in, and join those by name. If ctx ends first it returns ctx.Err(), and they play
// on. Follow it with [Node.Shutdown].
func (n *Node) Drain(ctx context.Context) error {
	n.startDraining()
	n.census.withdraw()
	return n.claims.Wait(ctx)
}

// Shutdown stores a last checkpoint of each room and interrupts it, so that it opens on
// another node as soon as its players ask. Then it is [room.Server.Shutdown], and ends the lease.
func (n *Node) Shutdown(ctx context.Context) error {
	defer n.stop()
	n.census.withdraw()
	return errors.Join(n.handOffRooms(ctx), n.Server.Shutdown(ctx))
}
