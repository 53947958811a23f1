package named

import (
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/phrasebook"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// ErrNoPhrases says why a phrase can't be turned into its text.
var ErrNoPhrases = errors.New("the table of phrases came with the login, which is not in this input")

// phraseTables has the table that each connection was sent. Those of one server share
// theirs. Past either bound all are forgotten, so that memory stays flat.
type phraseTables struct {
	byConn map[int]phrasebook.Table
	bySeat map[[sha256.Size]byte]phrasebook.Table // by the hash of the token
	latest phrasebook.Table
	bytes  int
}

const (
	maxTableConns = 1 << 16
	maxTableBytes = 1 << 20
)

// learn keeps the table in m, if that is the reply to a login. A resume isn't sent the
// table again, so if m asks for one, its connection gets the seat's.
func (t *phraseTables) learn(m dusk.Message, token string, from schema.Direction, conn int) {
	seat := sha256.Sum256([]byte(token))
	table := t.bySeat[seat]
	if from != schema.FromClient && m.Has(netwire.FieldAuthPhrases) {
		table, _ = phrasebook.ReadTable(m) // a bad one is none
	}
	if table == nil {
		return
	}
	if t.byConn == nil || max(len(t.byConn), len(t.bySeat)) >= maxTableConns || t.bytes > maxTableBytes {
		*t = phraseTables{byConn: map[int]phrasebook.Table{}, bySeat: map[[sha256.Size]byte]phrasebook.Table{}}
	}
	if !slices.EqualFunc(table, t.latest, func(a, b phrasebook.Template) bool { return a.Text == b.Text }) {
		t.latest = table
		t.bytes += len(m.Get(netwire.FieldAuthPhrases).Wire())
	}
	t.byConn[conn] = t.latest
	if token != "" {
		t.bySeat[seat] = t.latest
	}
}

// ExpandPhrases returns m with its text in place of each phrase, as a client's handlers get it.
func (o *Opener) ExpandPhrases(m dusk.Message, conn int) (dusk.Message, error) {
	if !phrasebook.Holds(m) {
		return m, nil
	}
	table := o.phrases.byConn[conn]
	if table == nil {
		return m, ErrNoPhrases
	}
	expanded := table.Expand(m)
	if err := expanded.Err(); err != nil {
		return m, err
	}
	return expanded, nil
}
