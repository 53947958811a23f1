package capture

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dump/capture/internal/pasted"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/textfile"
	"github.com/duskmsg/duskmsg/internal/netwire/recording"
)

// sampleSize is how much of a text is tried each way.
const sampleSize = 4096

// detect says what the input is. Since it may be live, it waits for no byte that
// it can do without.
func (r reading) detect(input *bufio.Reader) Input {
	if r.Input == Raw {
		return Raw
	}
	if kind := signed(input); kind == gzipped || r.Input == Auto && kind != Auto {
		return kind
	} else if r.Input != Auto {
		return r.Input
	}

	for size := 1; ; size++ {
		_, err := input.Peek(size)
		sample, _ := input.Peek(min(input.Buffered(), sampleSize))
		text, ok := asText(sample)
		if size = len(sample); !ok {
			return Raw
		}
		if last := err != nil || size == sampleSize; last || r.Idle != nil && bytes.HasSuffix(text, []byte("\n")) {
			if kind, merit := judgeText(sample, text, err != nil); last || merit >= allMessages {
				return kind
			}
		}
	}
}

// signed returns the kind of file whose signature starts the input, or Auto.
func signed(input *bufio.Reader) Input {
	has := func(signature string) bool {
		for i := range len(signature) {
			if start, err := input.Peek(i + 1); err != nil || start[i] != signature[i] && signature[i] != '?' {
				return false
			}
		}
		return true
	}
	for _, signature := range packet.Signatures {
		if has(signature) {
			return Pcap
		}
	}
	switch {
	case has("\x1f\x8b\x08"):
		return gzipped
	case has(recording.Magic):
		return recorded
	}
	return Auto
}

// asText returns a sample as UTF-8, if it is the start of a text file.
func asText(sample []byte) (text []byte, ok bool) {
	if bytes.HasPrefix([]byte("\xff\xfe"), sample) || bytes.HasPrefix([]byte("\xfe\xff"), sample) {
		return nil, true
	}
	text, _ = io.ReadAll(textfile.NewReader(bytes.NewReader(sample)))
	for rest := text; utf8.FullRune(rest); {
		r, size := utf8.DecodeRune(rest)
		if r == utf8.RuneError && size == 1 || unicode.IsControl(r) && !unicode.IsSpace(r) && r != '\x1b' {
			return nil, false
		}
		rest = rest[size:]
	}
	return text, true
}

// A merit says how well one way of reading a sample turns out.
type merit uint8

const (
	misspelled  merit = iota
	spellsBytes       // but not a message
	startsWell        // with a message, and then goes wrong
	allMessages       // though the first is of a custom type, as nearly any bytes are
	convincing
)

// meritOf judges decoded bytes. Unless the input has ended, they may stop anywhere.
func meritOf(decoded io.Reader, ended bool) merit {
	data, err := io.ReadAll(io.LimitReader(decoded, 2*sampleSize))
	if !ended && len(data) >= sampleSize/8 {
		err = nil
	}
	if signed(bufio.NewReader(bytes.NewReader(data))) != Auto {
		return convincing
	}
	_, rest, fault := dusk.Cut(data)
	first := fault == nil
	for fault == nil && len(rest) > 0 {
		_, rest, fault = dusk.Cut(rest)
	}
	all := first && err == nil && (fault == nil || !ended && errors.Is(fault, io.ErrUnexpectedEOF))
	switch custom := first && scan.IsCustom(scan.Plain(data[0])); {
	case all && !custom:
		return convincing
	case all:
		return allMessages
	case first && !custom:
		return startsWell
	case err == nil && len(data) > 0:
		return spellsBytes
	}
	return misspelled
}

var (
	hexStart  = regexp.MustCompile(`^\s*(?:[\[{("']*[0\\]x|[01][[:xdigit:]](?:[\s:,[:xdigit:]]|$))`)
	dumpStart = regexp.MustCompile(`^(?:\s*#.*\n)*\s*(?:\{\s*"|(?:MSG_\S+|\d+) (?:@\S+ )?(?:list|notify|byte|short|int|long|float|double|string|map|entity|transaction|custom|\w+Message))`)
)

// judgeText decides on a sample that is text, and says how sure that is. Messages
// can be text too: a custom type whose name, length and payload are printable.
func judgeText(sample, text []byte, ended bool) (Input, merit) {
	hex := meritOf(pasted.Hex(bytes.NewReader(sample)), ended)
	base64 := meritOf(pasted.Base64(bytes.NewReader(sample)), ended)
	raw := meritOf(bytes.NewReader(sample), ended)
	words := bytes.TrimSpace(text)
	switch {
	case hex >= allMessages || hex == startsWell && hexStart.Match(text):
		return Hex, hex
	case dumpStart.Match(text):
		return unknownText, convincing
	case base64 >= allMessages || base64 == startsWell && !ended:
		return Base64, base64
	case hexStart.Match(text) || len(words) == 0 && bytes.Contains(text, []byte("\n")) && len(sample) > 1:
		return Hex, hex
	case raw >= allMessages && (ended || max(hex, base64) == misspelled):
		return Raw, misspelled
	case hex > misspelled && hex >= base64:
		return Hex, hex
	case base64 == startsWell || base64 > misspelled && !bytes.Contains(words, []byte(" ")):
		return Base64, base64
	case len(sample) < scan.HeaderSize+scan.IDSize:
		return Raw, misspelled
	}
	return unknownText, misspelled
}

// describeText says why a text can't be read.
func describeText(input *bufio.Reader) error {
	sample, _ := input.Peek(min(input.Buffered(), sampleSize))
	if text, _ := asText(sample); dumpStart.Match(text) {
		return errors.New("the input is a dump already; duskdump encode turns the text form and JSON Lines into bytes")
	}
	const cause = "the input is text, but neither hex nor base64 (--input raw reads it as bytes)"
	if _, err := io.CopyN(io.Discard, pasted.Hex(bytes.NewReader(sample)), sampleSize); err != nil && err != io.EOF {
		return fmt.Errorf("%s; as hex, %w", cause, err)
	}
	return errors.New(cause)
}
