package capture

import (
	"bufio"
	"errors"
	"io"

	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dump/capture/internal/pasted"
	"github.com/duskmsg/duskmsg/internal/netwire/recording"
)

// A format is a way in which messages are stored.
type format struct {
	option Input  // that asks for it, if one does
	name   string // for an error to say what the input was taken for, if no signature tells

	// A binary format has read. Its signatures are the ways in which a file
	// starts, with ? for any byte.
	signatures []string
	read       func(reading, *bufio.Reader) error
	// A refused format's read only says what to do instead. If it has no
	// signature, matches tells it by the bytes that have arrived.
	refused bool
	matches func(head []byte) bool

	// A form of pasted text has decode, which gives the bytes that it stands for.
	// Given the start of a text, and how well that decodes, claims says whether
	// it is in this form.
	decode func(text io.Reader) io.Reader
	claims func(text []byte, decoded score, ended bool) bool
}

// formats has every format, in the order in which they are tried. A new one is a
// row here, and a file with its functions.
var formats = append([]*format{
	gzipFormat,
	{option: Pcap, signatures: packet.Signatures, read: reading.packets},
	{signatures: []string{recording.Magic}, read: reading.recording},
	literalFormat,
	hexFormat,
	base64Format,
	rawFormat,
}, foreignFormats...)

const gzipSignature = "\x1f\x8b\x08"

// The formats that other code refers to.
var (
	gzipFormat    = &format{signatures: []string{gzipSignature}, read: refuseSecondGzip}
	hexFormat     = &format{option: Hex, name: "hex", decode: pasted.Hex, claims: claimsHex}
	literalFormat = &format{name: "a list or string of bytes", decode: pasted.Literal, claims: claimsLiteral}
	followFormat  = &format{name: "tshark's follow", read: reading.followed}
	base64Format  = &format{option: Base64, name: "base64", decode: pasted.Base64, claims: claimsBase64}
	rawFormat     = &format{option: Raw, name: "raw bytes", read: reading.messages}
	unknownText   = &format{read: refuseText}
)

// refuseSecondGzip is reached only after one layer of gzip has been taken off.
func refuseSecondGzip(reading, *bufio.Reader) error { return errors.New("the input is gzipped twice") }
