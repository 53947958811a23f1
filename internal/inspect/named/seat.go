package named

import (
	"cmp"
	"crypto/sha256"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// maxSeats bounds the seats and the resumes. Past it all are forgotten, so that memory stays flat.
const maxSeats = 1 << 16

// seats knows which connections resumed a session that began on another. A mirror outlives
// its connection, so its updates go on from the baselines that it had there.
type seats struct {
	byToken map[[sha256.Size]byte]int // the session's first connection, by the hash of its token
	byConn  map[int]int               // the same, for each connection that resumed
}

// LearnLogin keeps what the later messages of a connection depend on, if m is a login or the
// reply to one: the table of phrases, and the seat that it resumes. [Opener.Open] calls it.
func (o *Opener) LearnLogin(m dusk.Message, from schema.Direction, conn int) {
	if m.Name() != 0 || m.Type() != dusk.TypeList {
		return
	}
	token, _ := m.Get(netwire.FieldAuthSeat).Get(netwire.FieldSeatToken).Text()
	o.phrases.learn(m, token, from, conn)
	o.seats.learn(token, from, conn)
}

func (s *seats) learn(token string, from schema.Direction, conn int) {
	if from == schema.FromClient {
		delete(s.byConn, conn) // its resume was refused, or another file had this number
	}
	if token == "" {
		return
	}
	if s.byToken == nil || max(len(s.byToken), len(s.byConn)) >= maxSeats {
		*s = seats{byToken: map[[sha256.Size]byte]int{}, byConn: map[int]int{}}
	}
	seat := sha256.Sum256([]byte(token))
	if first, known := s.byToken[seat]; known {
		s.byConn[conn] = first
	} else {
		s.byToken[seat] = s.firstConn(conn)
	}
}

// firstConn returns the connection on which the session of conn began.
func (s *seats) firstConn(conn int) int { return cmp.Or(s.byConn[conn], conn) }
