package room

import (
	"errors"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/rpc"
)

// world is what a generated Authority has from [replica.Authority].
type world interface {
	Join(replica.Peer, replica.ViewerOptions) (*replica.Viewer, error)
	Tick(send func(to replica.Peer, update dusk.Message)) error
	Save(maxSize int) (dusk.Message, error)
	Restore(checkpoint dusk.Message) error
}

// replication is a room's end of its players' mirrors. It is zero without [Replicate].
type replication struct {
	world  world
	update *rpc.Call[dusk.Message]
}

// Replicate gives a room its world, with the NewAuthority that duskgen wrote. Call it once,
// in [Kind.Open]:
//
//	world, err := room.Replicate(r, game.NewAuthority, replica.Options{Range: 50})
//
// The room sets the options' Interval and Epoch, and restores the world from its checkpoint
// if it has one. It gives each player a [Player.Viewer], takes their reports, and sends the
// updates at the end of each tick.
//
// A restored world already has its entities, those of the players too, who then join again.
// So make the first ones only if [Room.Epoch] is 0, and a player's only if it owns none.
func Replicate[A world](r *Room, newAuthority func(replica.Options) (A, error), options replica.Options) (A, error) {
	options.Interval = r.kind.Tick
	options.Epoch = r.Epoch()
	authority, err := newAuthority(options)
	if err == nil && r.restored.world.Err() == nil {
		err = authority.Restore(r.restored.world)
		r.restored.world = dusk.Message{}
	}
	if err != nil {
		return authority, err
	}
	r.update = rpc.DefineName(r.node, replica.MSG_UPDATE, link.Unreliable, func(dusk.Message) {})
	rpc.AcceptName(r.node, replica.MSG_REPORT, link.Unreliable, r.receiveReport)
	r.world = authority
	r.startTicking()
	return authority, nil
}

func (r *Room) addViewer(p *Player) {
	if r.world == nil {
		return
	}
	viewer, err := r.world.Join(p.ID(), replica.ViewerOptions{})
	if err != nil {
		r.logError(err)
		r.server.Leave(p.Session, "The room has no place for you.")
		return
	}
	p.Viewer = viewer
}

// receiveReport returns an error that is to cost the player trust.
func (r *Room) receiveReport(from rpc.Peer, report dusk.Message) error {
	p := r.Player(from)
	if p == nil {
		return nil
	}
	err := p.Viewer.Receive(report)
	if errors.Is(err, replica.ErrSchema) {
		r.server.Leave(p.Session, "Your version of the game doesn't fit this room.")
		return nil
	}
	return err
}

func (r *Room) sendUpdates() {
	if r.world == nil {
		return
	}
	if err := r.world.Tick(r.update.RunOn); err != nil {
		r.logError(err)
	}
}
