package session_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/netcode/dictionary"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var (
	gates = dictionary.MustParse(trained.New([]byte("The old gate of the tower creaks open.")).File())
	doors = dictionary.MustParse(trained.New([]byte("The door slams.")).File())
)

func creak(i int) string { return fmt.Sprintf("The old gate of the tower creaks open for %d.", i) }

func TestADictionaryIsUsedOnlyIfBothEndsHaveIt(t *testing.T) {
	for name, c := range map[string]struct{ server, client, agreed *dictionary.Dictionary }{
		"the same":          {gates, gates, gates},
		"different ones":    {gates, doors, nil},
		"only the server's": {gates, nil, nil},
		"only the client's": {nil, gates, nil},
	} {
		bubble(t, name, func(t *testing.T) {
			b := newBed(t, session.ServerOptions{Dictionary: c.server})
			p, s := b.enter(session.ClientOptions{Dictionary: c.client})
			require.NoError(t, s.Send(chat(creak(1))))
			require.NoError(t, p.client.Send(command(creak(2))))
			requireSame(t, chat(creak(1)), next(t, p.messages))
			requireSame(t, command(creak(2)), next(t, b.messages))
			for _, end := range []*session.Session{s, p.client} {
				require.Equal(t, c.agreed, end.Dictionary())
				sent := end.Link().Stats().Sent
				require.Equal(t, c.agreed != nil, sent.Encoded < sent.Bytes)
			}
		})
	}
}

func TestOlderClientsNeverMeetTheDictionary(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, session.ServerOptions{Dictionary: gates})
		original, _ := b.enterRaw()
		released, _ := b.enterRaw(version(1), dusk.Strings(protocol.FIELD_AUTH_FEATURES, session.Compression))
		require.NoError(t, b.server.Broadcast(chat(creak(1))))
		original.expect(chat(creak(1)))
		released.expect(chat(creak(1)))
	})
}

func TestASecretStaysOutOfTheChain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := schema.MustParse("p.dusk", "protocol p; import session; message chat = 7 string; message token = 30 string secret")
		b := newBed(t, session.ServerOptions{Schema: s, Dictionary: gates})
		client := b.connect()
		client.send(auth("wren", password, version(1),
			dusk.Strings(protocol.FIELD_AUTH_FEATURES, session.Compression), dusk.String(netwire.FieldAuthDictionary, gates.ID())))
		requireSame(t, dusk.String(netwire.FieldAuthDictionary, gates.ID()), client.receive().Get(netwire.FieldAuthDictionary))
		served := next(t, b.joined)

		token := dusk.String(30, creak(1))
		require.NoError(t, served.Send(token))
		require.NoError(t, b.server.Broadcast(token))
		require.NoError(t, served.Send(chat(creak(1))))
		client.expect(token)
		client.expect(token)
		require.Equal(t, netwire.TypeTrainedFirst, client.receive().Type())
	})
}

func TestADictionaryUnderLossAndThroughResumes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const count = 300
		resume := session.Resume{Keep: time.Minute}
		network := sim.New(1, sim.Conditions{Lag: 80 * time.Millisecond, Loss: 0.1})
		b := newBedOn(t, network, session.ServerOptions{Dictionary: gates, Resume: resume})
		cuts := &cutter{Network: network, t: t, cuts: []cut{{up: never, down: 500}, {up: 900, down: never}, {up: never, down: 30}}}
		p, s := b.enter(session.ClientOptions{Dictionary: gates, Resume: resume, Link: link.Options{Network: cuts}})
		for i := range count {
			require.NoError(t, s.Send(chat(creak(i))))
			require.NoError(t, p.client.Send(command(creak(-i))))
			pass(100 * time.Millisecond)
		}
		for i := range count {
			requireSame(t, chat(creak(i)), next(t, p.messages))
			requireSame(t, command(creak(-i)), next(t, b.messages))
		}
		require.True(t, cuts.allBroke())
		for _, end := range []*session.Session{s, p.client} {
			sent := end.Link().Stats().Sent
			require.Less(t, sent.Encoded, sent.Bytes/2, "the last connection compresses too")
		}
	})
}
