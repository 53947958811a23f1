package session

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/dictionary"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// Compression is the feature under which large messages are compressed. Those in
// which the schema has a secret never are, nor is a login or query.
const Compression = "deflate"

// The features that this package offers by itself, and keeps out of [Session.Features].
const (
	featureEcho     = "echo"
	featureResume   = "resume"
	featureRedirect = "redirect"
)

// ownFeatures says which of those an end offers, or both have agreed on.
type ownFeatures struct{ echo, resume, redirect bool }

// An offer is what this end brings to a login.
type offer struct {
	version, minVersion int
	features            []string
	dictionary          *dictionary.Dictionary // or nil
	ownFeatures
}

// terms are what this end has agreed with a peer. The zero value is for the original DuskZ.
type terms struct {
	version    int // the peer's
	features   []string
	dictionary *dictionary.Dictionary // nil unless both ends have the same
	ownFeatures
}

func newOffer(s *schema.Schema, version, minVersion int, features []string, own ownFeatures) offer {
	if s != nil {
		setDefault(&version, s.Version)
	}
	features = slices.Compact(slices.Sorted(slices.Values(features)))
	return offer{version: min(max(version, 1), math.MaxInt32), minVersion: minVersion, features: features, ownFeatures: own}
}

// agree reads the terms from the peer's MSG_AUTH, which has been validated.
func (o *offer) agree(auth dusk.Message) (t terms) {
	version, _ := auth.Get(protocol.FIELD_AUTH_VERSION).Int()
	if version <= 0 {
		return t
	}
	theirs, _ := auth.Get(protocol.FIELD_AUTH_FEATURES).Strings()
	for _, feature := range o.features {
		if slices.Contains(theirs, feature) {
			t.features = append(t.features, feature)
		}
	}
	t.version = int(version)
	t.dictionary = o.agreeOnDictionary(auth, t.features)
	t.echo = slices.Contains(theirs, featureEcho)
	t.resume = o.resume && slices.Contains(theirs, featureResume)
	t.redirect = o.redirect && slices.Contains(theirs, featureRedirect)
	return t
}

// announce adds this end's version, and some features, to the fields of a MSG_AUTH.
func (o *offer) announce(fields []dusk.Message, features []string, own ownFeatures) []dusk.Message {
	features = slices.Clip(features)
	if own.echo {
		features = append(features, featureEcho)
	}
	if own.resume {
		features = append(features, featureResume)
	}
	if own.redirect {
		features = append(features, featureRedirect)
	}
	return append(fields, dusk.Int(protocol.FIELD_AUTH_VERSION, int32(o.version)), dusk.Strings(protocol.FIELD_AUTH_FEATURES, features...))
}

// reply adds what every reply to a login has.
func (o *offer) reply(fields []dusk.Message, result protocol.AuthLogin, id int64, reason string, t terms) []dusk.Message {
	if t.version == 0 {
		reason = strings.ReplaceAll(reason, "%", "%%") // the original client takes it for a format
	}
	fields = append(fields, dusk.Int(protocol.FIELD_AUTH_RESULT, int32(result)).For(id), dusk.String(protocol.FIELD_AUTH_REASON, reason))
	if t.version == 0 {
		return fields
	}
	return o.announce(nameDictionary(fields, t.dictionary), t.features, t.ownFeatures)
}

func (o *offer) welcome(w Welcome, t terms) dusk.Message {
	fields := o.reply(nil, protocol.AUTH_LOGIN_OK, w.ID, cmp.Or(w.Greeting, "Welcome."), t)
	if t.version > 0 {
		fields = appendFree(fields, w.Fields)
	}
	return dusk.List(protocol.MSG_AUTH, fields...)
}

func (o *offer) refusal(r *Refusal, t terms) dusk.Message {
	var fields []dusk.Message
	if len(r.Questions) > 0 {
		fields = append(fields, encodeQuestions(protocol.FIELD_AUTH_NEWPLAYER, r.Questions, 0))
	}
	fields = o.reply(fields, cmp.Or(r.Result, protocol.AUTH_LOGIN_FAILED), -1, r.Reason, t)
	if r.RetryAfter > 0 {
		fields = append(fields, milliseconds(protocol.FIELD_AUTH_RETRY, r.RetryAfter))
	}
	if r.redirect != nil {
		fields = append(fields, dusk.String(netwire.FieldAuthAddress, r.redirect.Address), dusk.Bytes(netwire.FieldAuthTicket, r.redirect.Ticket))
	}
	if r.ended {
		fields = append(fields, dusk.Notify(netwire.FieldAuthEnded))
	}
	return dusk.List(protocol.MSG_AUTH, fields...)
}

// parseRefusal reads a reply that has been validated. It returns nil for a welcome.
func parseRefusal(reply dusk.Message) *Refusal {
	result, _ := dusk.Or[protocol.AuthLogin](reply.Get(protocol.FIELD_AUTH_RESULT), protocol.AUTH_LOGIN_FAILED)
	if result == protocol.AUTH_LOGIN_OK {
		return nil
	}
	r := &Refusal{Result: result, RetryAfter: parseMilliseconds(reply.Get(protocol.FIELD_AUTH_RETRY))}
	r.Reason, _ = reply.Get(protocol.FIELD_AUTH_REASON).Text()
	r.Questions, _ = parseQuestions(reply.Get(protocol.FIELD_AUTH_NEWPLAYER))
	r.ended = reply.Has(netwire.FieldAuthEnded)
	if address, _ := reply.Get(netwire.FieldAuthAddress).Text(); address != "" {
		r.redirect = &Redirect{Address: address}
		r.redirect.Ticket, _ = reply.Get(netwire.FieldAuthTicket).Bytes()
	}
	return r
}
