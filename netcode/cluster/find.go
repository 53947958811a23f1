package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// Nothing here is stored. The nodes are asked, so one that has died leaves nothing stale.
const (
	listSubject = "list."
	whereClass  = "where"
)

// ErrNotFound means that no node has a session of that player.
var ErrNotFound = errors.New("cluster: the player is not logged in")

// A Location is a room, and the node that has it.
type Location struct {
	// Info is zero for a player who is in a lobby.
	room.Info
	// URL is the one that the node was started with.
	URL string
}

// AllRooms lists the open rooms of all nodes, in the order of their names. It asks each
// node, so a game that shows the list often keeps it for a moment. A node that doesn't
// answer within 2 seconds is left out. It waits, so call it off the loops.
func (n *Node) AllRooms(ctx context.Context) ([]Location, error) {
	if !n.lease.InTouch() {
		return nil, ErrUnavailable
	}
	var (
		all    = locationsOf(n.listing(n.Rooms()))
		mu     sync.Mutex
		asking sync.WaitGroup
	)
	for node := range n.lease.Peers() {
		asking.Go(func() {
			listing, err := n.askFor(ctx, listSubject+node)
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				all = append(all, locationsOf(listing)...)
			}
		})
	}
	asking.Wait()
	slices.SortFunc(all, func(a, b Location) int { return cmp.Compare(a.Name, b.Name) })
	return all, ctx.Err()
}

// FindPlayer returns where a session with this [session.Session.Player] is. A player on its
// way between two nodes is [ErrNotFound] for that moment. It waits, so call it off the loops.
func (n *Node) FindPlayer(ctx context.Context, player string) (Location, error) {
	if !n.lease.InTouch() {
		return Location{}, ErrUnavailable
	}
	listing, err := n.askFor(ctx, directory.Name(whereClass, player))
	switch {
	case errors.Is(err, directory.ErrNobody):
		return Location{}, ErrNotFound
	case err != nil:
		return Location{}, err
	case len(listing.Rooms) == 0:
		return Location{URL: listing.Address}, nil
	}
	return locationsOf(listing)[0], nil
}

func (n *Node) askFor(ctx context.Context, subject string) (listing record.MsgListing, err error) {
	reply, err := n.engine.Request(ctx, subject, nil)
	if err != nil {
		return listing, err
	}
	if err := listing.UnmarshalBinary(reply); err != nil {
		return listing, fmt.Errorf("cluster: another node's answer: %w", err)
	}
	return listing, nil
}

func (n *Node) answerList(_ []byte, reply func([]byte)) {
	if reply != nil {
		reply(encode(n.listing(n.Rooms())))
	}
}

func (n *Node) answerWhere(s *session.Session) directory.Handler {
	return func(_ []byte, reply func([]byte)) {
		var rooms []room.Info
		if r := n.RoomOf(s); r != nil {
			rooms = append(rooms, r.Info())
		}
		if reply != nil {
			reply(encode(n.listing(rooms)))
		}
	}
}

// listing leaves out the rooms that may be another node's by now.
func (n *Node) listing(rooms []room.Info) record.MsgListing {
	listing := record.MsgListing{Address: n.status().Address}
	for _, r := range rooms {
		if _, held := n.claims.Fence(r.Name); held {
			listing.Rooms = append(listing.Rooms, record.Listed{
				Name: r.Name, Kind: r.Kind, Players: int32(r.Players), Capacity: int32(r.Capacity), HasPassword: r.HasPassword, Locked: r.Locked,
			})
		}
	}
	return listing
}

func locationsOf(listing record.MsgListing) (locations []Location) {
	for _, r := range listing.Rooms {
		locations = append(locations, Location{URL: listing.Address, Info: room.Info{
			Name: r.Name, Kind: r.Kind, Players: int(r.Players), Capacity: int(r.Capacity), HasPassword: r.HasPassword, Locked: r.Locked,
		}})
	}
	return locations
}
