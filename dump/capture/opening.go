package capture

import (
	"github.com/duskmsg/duskmsg/internal/netwire/proxyheader"
)

const (
	proxyHeader = "PROXY"
	http        = "HTTP"
	tls         = "TLS, which is encrypted; a link can record its own messages"
)

// openings are the first bytes of what is not plain Dusk. A stream waits while its
// bytes are the start of one, which delays nothing: no whole message is such a start.
var openings = []struct{ prefix, what string }{
	{proxyheader.SignatureV1, proxyHeader}, {proxyheader.SignatureV2, proxyHeader},
	{"GET /", http}, {"GET http", http}, {"HTTP/1.", http}, {"POST /", http}, {"HEAD /", http}, {"PUT /", http},
	{"DELETE /", http}, {"PATCH /", http}, {"OPTIONS ", http}, {"CONNECT ", http},
	{"PRI * HTTP/2", "HTTP/2"}, {"SSH-", "SSH"},
	{"\x16\x03\x01", tls}, {"\x16\x03\x03", tls}, {"\x14\x03\x03", tls}, {"\x15\x03\x03", tls}, {"\x17\x03\x03", tls},
}

// readOpening tells from its first bytes what a stream carries.
func (s *stream) readOpening() bool {
	what := ""
	for _, o := range openings {
		if n := min(len(o.prefix), len(s.data)); string(s.data[:n]) != o.prefix[:n] {
			continue
		} else if n < len(o.prefix) {
			return false
		}
		what = o.what
	}
	switch {
	case what == "" || s.spoke && s.joined:
		s.state = unproven
		if s.joined {
			s.state = lost
		}
	case what == proxyHeader:
		return s.readProxyHeader()
	case what == http:
		s.state = inHeader
		s.joined = false
	default:
		s.leaveOut(what)
	}
	return true
}

// readProxyHeader takes the client's address from a load balancer's header.
func (s *stream) readProxyHeader() bool {
	client, size, err := proxyheader.Parse(s.data)
	if err != nil {
		s.leaveOut(err.Error())
		return false
	}
	if size > len(s.data) {
		return false
	}
	s.discard(size)
	s.orient(true)
	if client.IsValid() {
		s.ends[s.side] = client
	}
	s.joined = false
	return true
}

// orient settles who is the client, unless that is known.
func (s *stream) orient(isClient bool) {
	if s.oriented {
		return
	}
	s.client = s.side
	s.oriented = true
	if !isClient {
		s.client = 1 - s.side
	}
}
