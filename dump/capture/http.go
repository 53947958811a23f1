package capture

import (
	"bufio"
	"bytes"
	"net/textproto"
	"strconv"
	"strings"
)

// A body is what is left to skip of an HTTP request or response.
type body struct {
	left    int64 // of all of it, or of this chunk
	chunked bool  // more chunks follow
	trailer bool  // lines follow, up to an empty one
}

// cutAt waits for a delimiter, and returns the size of the data up to its end.
func (s *stream) cutAt(delimiter string) (size int, ok bool) {
	const longest = 64 << 10
	from := max(s.tried-len(delimiter), 0)
	i := bytes.Index(s.data[from:], []byte(delimiter))
	s.tried = len(s.data)
	if i < 0 && len(s.data) > longest {
		s.leaveOut(http)
	}
	return from + i + len(delimiter), i >= 0
}

// readHeader reads that of an HTTP request or response. One that opens no
// WebSocket is skipped, since a later one on the connection may.
func (s *stream) readHeader() bool {
	size, ok := s.cutAt("\r\n\r\n")
	if !ok {
		return false
	}
	text := textproto.NewReader(bufio.NewReader(bytes.NewReader(s.data[:size])))
	first, _ := text.ReadLine()
	header, _ := text.ReadMIMEHeader() // a bad one lacks what is wanted below
	word, rest, _ := strings.Cut(first, " ")
	response := strings.HasPrefix(word, "HTTP/")
	status := 0
	if response {
		code, _, _ := strings.Cut(rest, " ")
		status, _ = strconv.Atoi(code)
	} else {
		s.method = word
	}
	s.orient(!response)
	s.discard(size)

	const switchingProtocols = 101
	switch protocol := header.Get("Sec-WebSocket-Protocol"); {
	case response && status != switchingProtocols || !strings.EqualFold(header.Get("Upgrade"), "websocket"):
		s.skipExchange(header, response, status)
	case response && strings.Contains(header.Get("Sec-WebSocket-Extensions"), "deflate"):
		s.leaveOut(deflated)
	case response && protocol != "" && protocol != "dusk" && protocol != "dusk.json":
		s.leaveOut("a WebSocket of another subprotocol")
	default:
		s.state = inFrame
		s.framed = true
		s.carries = ""
		if response && protocol != "" {
			s.admit()
		}
	}
	return true
}

// skipExchange prepares to skip what follows a header that opens no WebSocket.
func (s *stream) skipExchange(header textproto.MIMEHeader, response bool, status int) {
	if response && s.framed {
		s.suspend("a WebSocket that the server refused")
	} else {
		s.suspend(http)
	}
	length, err := strconv.ParseUint(header.Get("Content-Length"), 10, 62)
	s.state = inBody
	switch {
	case s.method == "CONNECT" && (!response || status/100 == 2):
		s.state = opening // of what the proxy relays
	case response && (s.method == "HEAD" || status/100 == 1 || status == 204 || status == 304):
		s.state = inHeader
	case strings.Contains(strings.ToLower(header.Get("Transfer-Encoding")), "chunked"):
		s.body = body{chunked: true}
	case err == nil || !response:
		s.body = body{left: int64(length)}
	default: // the body runs to the end of the connection
		s.leaveOut(s.carries)
	}
}

// suspend takes c for something else, until it shows itself to be Dusk.
func (c *conversation) suspend(what string) {
	c.carries = what
	if !c.published {
		c.admitted = false
		c.roster.remove(c.entry)
		c.unjudged.Remove(c.judging)
	}
}

func (s *stream) skipBody() bool {
	const lineEnd = "\r\n"
	b := &s.body
	if b.left > 0 {
		n := min(b.left, int64(len(s.data)))
		b.left -= n
		s.discard(int(n))
		return true
	}
	if !b.chunked && !b.trailer {
		s.state = inHeader
		return true
	}
	size, ok := s.cutAt(lineEnd)
	if !ok {
		return false
	}
	digits, _, _ := strings.Cut(string(s.data[:size]), ";")
	s.discard(size)
	switch length, err := strconv.ParseUint(strings.TrimSpace(digits), 16, 62); {
	case b.trailer:
		b.trailer = size > len(lineEnd)
	case err != nil:
		s.leaveOut(http)
	case length == 0:
		*b = body{trailer: true}
	default:
		b.left = int64(length) + int64(len(lineEnd))
	}
	return true
}
