package servertest

import (
	"github.com/duskmsg/duskmsg/internal/testkit/servertest/track"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/rpc"
)

// openRace gives each player a runner, which goes one unit for a step, and one step a tick.
func (srv *server) openRace(r *room.Room) error {
	world, err := room.Replicate(r, track.NewAuthority, replica.Options{})
	if err != nil {
		return err
	}
	srv.handle(r.Loop())

	runners := map[*room.Player]*replica.Entity[track.Runner]{}
	r.OnJoin(func(p *room.Player) {
		runner, err := world.Runners.Create(p.ID(), track.Runner{Name: p.Player()})
		if err != nil {
			panic(err) // which closes the room
		}
		p.Viewer.Follow(runner.ID())
		runners[p] = runner
	})
	r.OnLeave(func(p *room.Player, _ error) {
		runners[p].Destroy()
		delete(runners, p)
	})
	r.OnTick(func() {
		for p, runner := range runners {
			for input := range p.Viewer.Inputs() {
				var step track.MsgStep
				if step.UnmarshalDusk(input) == nil {
					runner.Edit().X += float32(step.Value)
				}
				break
			}
		}
	})

	shout := rpc.Define(r.Node(), func(track.MsgShout) {})
	rpc.Accept(r.Node(), func(from rpc.Peer, m track.MsgShout) error {
		shout.Run(track.MsgShout{Value: r.Player(from).Player() + ": " + m.Value})
		return nil
	})
	return nil
}
