package game

import (
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/netcode/rpc"
)

const whisperHue = 120

// ShareAddress consents to a direct link with each member of the room. Those who consent
// too learn this machine's address, and their whispers then skip the relay. Call it before
// [Game.Run].
func (g *Game) ShareAddress() {
	g.node.OnMember(func(member rpc.Player) { g.node.Consent(member.ID, true) })
}

// contacts returns the members who can be whispered to.
func (p *player) contacts() (contacts []screen.Contact) {
	for _, member := range p.node.Members() {
		if route := p.node.Route(member.ID); route != rpc.NoRoute {
			contacts = append(contacts, screen.Contact{ID: member.ID, Name: p.memberName(member.ID), Direct: route == rpc.ViaLink})
		}
	}
	return contacts
}

// memberName returns the name that a member logged in with, and its id if an older member has
// that name too. The pilots' names are no use here: the host could swap them, to be sent a whisper.
func (p *player) memberName(id rpc.Peer) string {
	var older []string
	for _, member := range p.node.Members() {
		switch {
		case member.ID != id:
			older = append(older, member.Name)
		case slices.Contains(older, member.Name):
			return fmt.Sprintf("%s #%d", member.Name, id)
		default:
			return member.Name
		}
	}
	return "Someone"
}

func (p *player) sendWhisper(w screen.Whisper) {
	if p.node.Route(w.To) == rpc.NoRoute {
		p.showWhisper("That player has left.")
		return
	}
	p.whisper.Send(w.To, protocol.MsgWhisper{Text: w.Text})
	p.showWhisper("To " + p.memberName(w.To) + ": " + w.Text)
}

func (p *player) receiveWhisper(from rpc.Peer, m protocol.MsgWhisper) {
	p.showWhisper(p.memberName(from) + " whispers: " + m.Text)
}

func (p *player) showWhisper(line string) {
	p.show(screen.Event{Effect: screen.News, Hue: whisperHue, Text: line})
}
