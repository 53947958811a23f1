package session_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/session"
)

func TestEachKeyIsAPlaceOfItsOwnOnEachSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var gold, level session.Key[int]
		b := newBed(t, session.ServerOptions{})
		_, ada := b.enter(session.ClientOptions{Player: "ada"})
		_, wren := b.enter(session.ClientOptions{Player: "wren"})
		gold.Set(ada, 7)
		level.Set(ada, 2)
		require.Equal(t, 7, gold.Get(ada))
		require.Equal(t, 2, level.Get(ada))
		require.Zero(t, gold.Get(wren))
	})
}
