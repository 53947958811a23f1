package session_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/phrase"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var (
	phrases phrase.Book
	gains   = phrases.Add("{who} gains {gold} gold.")
)

func gain(who string, gold int) dusk.Message {
	return gains.Message(protocol.MSG_CHAT, phrase.Text(who), phrase.Number(gold))
}

func TestEachClientGetsAPhraseAsItCanReadIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Phrases: &phrases})
		original, _ := b.enterRaw()
		released, _ := b.enterRaw(version(1))
		offering := b.connect()
		offering.send(auth("wren", password, version(1), dusk.Strings(protocol.FIELD_AUTH_FEATURES, session.Phrases)))
		requireSame(t, dusk.Strings(netwire.FieldAuthPhrases, phrases.Templates()...), offering.receive().Get(netwire.FieldAuthPhrases))
		next(t, b.joined)

		require.NoError(t, b.server.Broadcast(gain("Ada", 5)))
		original.expect(chat("Ada gains 5 gold."))
		released.expect(chat("Ada gains 5 gold."))
		offering.expect(gain("Ada", 5))
	})
}

func TestPhrasesUnderLossAndThroughAResume(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		resume := session.Resume{Keep: time.Minute}
		network := sim.New(1, sim.Conditions{Lag: 80 * time.Millisecond, Loss: 0.1})
		b := newBedOn(t, network, session.ServerOptions{Phrases: &phrases, Resume: resume})
		cuts := &cutter{Network: network, t: t, cuts: []cut{{up: never, down: 500}}}
		p, s := b.enter(session.ClientOptions{Features: []string{session.Phrases}, Resume: resume, Link: link.Options{Network: cuts}})
		for gold := range 100 {
			require.NoError(t, s.Send(gain("Ada", gold)))
		}
		for gold := range 100 {
			requireSame(t, chat(fmt.Sprintf("Ada gains %d gold.", gold)), next(t, p.messages))
		}
		require.True(t, cuts.allBroke())
	})
}

func TestTranslations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := schema.MustParse("p.dusk", fmt.Sprintf("protocol p; import session; message chat = %d string max 24; message all = 99 messages", protocol.MSG_CHAT))
		b := newBed(t, session.ServerOptions{Phrases: &phrases, Schema: s})
		options := session.ClientOptions{Schema: s, Features: []string{session.Phrases}}

		options.Translations = map[string]string{"{who} gains {gold} gold.": "{gold} Taler gehen an {who}.", "unused": "unbenutzt"}
		p, served := b.enter(options)
		require.NoError(t, served.Send(dusk.List(99, gain("{gold}", 5))))
		requireSame(t, chat("5 Taler gehen an {gold}."), next(t, p.messages))
		require.NoError(t, served.Send(gain("Wilhelmina", 5)))
		requireSame(t, chat("Wilhelmina gains 5 gold."), next(t, p.messages)) // the translation is past the max

		options.Translations = map[string]string{"{who} gains {gold} gold.": "{silver}"}
		_, err := b.try(options)
		require.ErrorContains(t, err, `has the hole {silver}, which "{who} gains {gold} gold." lacks`)
	})
}

func TestABadPhraseCostsOnlyItsMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var other phrase.Book
		noHoles := other.Add("number 0")
		unknown := other.Add("number 1")
		b := newBed(t, session.ServerOptions{Phrases: &phrases})
		p, s := b.enter(session.ClientOptions{Features: []string{session.Phrases}})
		for _, m := range []dusk.Message{noHoles.Message(7), unknown.Message(7), gain(strings.Repeat("x", 65_535), 1), gain("Ada", 1)} {
			require.NoError(t, s.Send(m))
		}
		requireSame(t, chat("Ada gains 1 gold."), next(t, p.messages))
		require.EqualValues(t, 3, p.client.Stats().Invalid)
	})
}
