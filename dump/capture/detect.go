package capture

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/dump/capture/internal/packet"
	"github.com/duskmsg/duskmsg/dump/capture/internal/pasted"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/codec/textfile"
)

// sampleSize is how much of a text is tried each way.
const sampleSize = 4096

// detect says what the input is. Since it may be live, it waits for no byte that
// it can do without.
func (r reading) detect(input *bufio.Reader) *format {
	if r.Input == Raw {
		return rawFormat
	}
	if found := bySignature(input); found == gzipFormat || found != nil && (r.Input == Auto || r.Input == Pcap && found.refused) {
		return found
	} else if found == nil && r.Input == Pcap {
		head := arrived(input)
		if found := cmp.Or(byContent(head), afterBanner(head)); found != nil {
			return found
		}
	}
	for _, f := range formats {
		if r.Input != Auto && f.option == r.Input {
			return f
		}
	}

	for size := 1; ; size++ {
		_, err := input.Peek(size)
		sample, _ := input.Peek(min(input.Buffered(), sampleSize))
		text, ok := asText(sample)
		if found := byContent(arrived(input)); found != nil {
			return found
		} else if !ok {
			return cmp.Or(mistaken(arrived(input)), rawFormat)
		} else if pasted.FollowStart.Match(text) {
			return followFormat
		} else if found := afterBanner(arrived(input)); found != nil {
			return found
		}
		size = len(sample)
		if last := err != nil || size == sampleSize; last || r.Idle != nil && bytes.HasSuffix(text, []byte("\n")) {
			if found, score := judgeText(sample, text, err != nil); last || score >= allMessages {
				return found
			}
		}
	}
}

// bySignature returns the format whose signature starts the input, or nil.
func bySignature(input *bufio.Reader) *format {
	matches := func(signature string) bool {
		for i := range len(signature) {
			if start, err := input.Peek(i + 1); err != nil || start[i] != signature[i] && signature[i] != '?' {
				return false
			}
		}
		return true
	}
	for _, f := range formats {
		if slices.ContainsFunc(f.signatures, matches) {
			return f
		}
	}
	return nil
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

// A score says how well one way of reading a sample turns out.
type score uint8

const (
	undecodable score = iota
	onlyBytes         // it decodes, but not to a message
	startsWell        // with a message, and then goes wrong
	allMessages       // though the first is of a custom type, as nearly any bytes are
	convincing
)

// scoreOf judges decoded bytes. Unless the input has ended, they may stop anywhere.
func scoreOf(decoded io.Reader, ended bool) score {
	data, err := io.ReadAll(io.LimitReader(decoded, 2*sampleSize))
	if !ended && len(data) >= sampleSize/8 {
		err = nil
	}
	if bySignature(bufio.NewReader(bytes.NewReader(data))) != nil {
		return convincing
	}
	if _, ok := packet.LinkOf(data); ok {
		return convincing // to be refused for what it is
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
		return onlyBytes
	}
	return undecodable
}

var (
	hexStart  = regexp.MustCompile(`^\s*(?:[\[{("']*[0\\]x|[01][[:xdigit:]](?:[\s:,[:xdigit:]]|$))`)
	dumpStart = regexp.MustCompile(`^(?:\s*#.*\n)*\s*(?:\{\s*"|(?:MSG_\S+|\d+) (?:@\S+ )?(?:list|notify|byte|short|int|long|float|double|string|map|entity|transaction|custom|\w+Message))`)
)

var (
	// literalStart matches what is surely a list in decimal, Node's Buffer, or a string with escapes.
	literalStart = regexp.MustCompile(`^[^\n]{0,120}?(?:[\[{(]\s*(?:-?[1-9]\d{0,2}[\s,]+)*(?:\d|[12]\d\d|-\d+)[\s,\]}]|<Buffer |\(byte\)|["'](?:\\[0-7abfnrtuv]))|^\s*\w*\(?b?["']?(?:\\x[[:xdigit:]]{2})+[^\s\\"',]`)
	// bytesAsJSON matches what JSON.stringify makes of bytes.
	bytesAsJSON = regexp.MustCompile(`^\s*\{\s*(?:"type":\s*"Buffer"|"0":)`)
	// unmarkedNumbers matches numbers that nothing shows to be decimal.
	unmarkedNumbers = regexp.MustCompile(`^\s*(?:\d\d?(?:\s+|$))+$`)

	ambiguousNumbers = refusal("the input's numbers may be decimal or hex; give them with commas or 0x, or each as two hex digits")
)

func claimsLiteral(text []byte, decoded score, _ bool) bool {
	return decoded >= allMessages && (!dumpStart.Match(text) || bytesAsJSON.Match(text))
}

// settleLiteral decides on a sample that is messages as a literal. It may be hex too.
func settleLiteral(sample, text []byte, ended bool) *format {
	asLiteral, _ := io.ReadAll(pasted.Literal(bytes.NewReader(sample)))
	asHex, _ := io.ReadAll(io.LimitReader(pasted.Hex(bytes.NewReader(sample)), 2*sampleSize))
	isHex := scoreOf(pasted.Hex(bytes.NewReader(sample)), ended) >= allMessages
	switch {
	case bytes.Contains(text, []byte(`\`)): // hex would take the a and b of "\x02ab" for a byte
	case isHex && (bytes.HasPrefix(asHex, asLiteral) || unmarkedNumbers.Match(text)):
		return hexFormat
	case isHex && !bytes.HasPrefix(asLiteral, asHex) || unmarkedNumbers.Match(text):
		return ambiguousNumbers
	}
	return literalFormat
}

func claimsHex(text []byte, decoded score, _ bool) bool {
	return !literalStart.Match(text) && (decoded >= allMessages || decoded == startsWell && hexStart.Match(text)) ||
		decoded >= allMessages && !bytes.Contains(text, []byte(`\`))
}

func claimsBase64(text []byte, decoded score, ended bool) bool {
	return !dumpStart.Match(text) && (decoded >= allMessages || decoded == startsWell && !ended)
}

// judgeText decides on a sample that is text, and says how sure that is.
func judgeText(sample, text []byte, ended bool) (*format, score) {
	scores := map[*format]score{}
	for _, f := range formats {
		if f.decode == nil {
			continue
		}
		scores[f] = scoreOf(f.decode(bytes.NewReader(sample)), ended)
		if !f.claims(text, scores[f], ended) {
			continue
		} else if f == literalFormat {
			return settleLiteral(sample, text, ended), scores[f]
		}
		return f, scores[f]
	}

	// No form claims it. It may be damaged, and then the nearest form gives the best
	// error. Or it is messages: a custom type's name, length and payload can be printable.
	hex, base64 := scores[hexFormat], scores[base64Format]
	raw := scoreOf(bytes.NewReader(sample), ended)
	words := bytes.TrimSpace(text)
	switch {
	case dumpStart.Match(text) && !bytesAsJSON.Match(text):
		return unknownText, convincing
	case literalStart.Match(text) && hex == undecodable || scores[literalFormat] > hex && !hexStart.Match(text) && bytes.Contains(text, []byte(",")):
		return literalFormat, scores[literalFormat]
	case hexStart.Match(text) || len(words) == 0 && bytes.Contains(text, []byte("\n")) && len(sample) > 1:
		return hexFormat, hex
	case raw >= allMessages && !isReserved(sample[0]) && (ended || max(hex, base64) == undecodable):
		return rawFormat, undecodable
	case hex > undecodable && hex >= base64:
		return hexFormat, hex
	case base64 == startsWell || base64 > undecodable && !bytes.Contains(words, []byte(" ")):
		return base64Format, base64
	case len(sample) < scan.HeaderSize+scan.IDSize && (len(sample) == 0 || !isReserved(sample[0])):
		return rawFormat, undecodable
	}
	return unknownText, undecodable
}

// isReserved reports whether a type code is one of the library's own. Those are
// the letters, and their messages are never all text.
func isReserved(code byte) bool { return scan.FirstReserved <= code && code < scan.FirstCustom }

// refuseText says why a text can't be read.
func refuseText(_ reading, input *bufio.Reader) error {
	sample, _ := input.Peek(min(input.Buffered(), sampleSize))
	if text, _ := asText(sample); dumpStart.Match(text) {
		return errors.New("the input is a dump already")
	}
	const cause = "the input is text, but neither hex nor base64"
	if _, err := io.CopyN(io.Discard, pasted.Hex(bytes.NewReader(sample)), sampleSize); err != nil && err != io.EOF {
		return fmt.Errorf("%s; as hex, %w", cause, err)
	}
	return errors.New(cause)
}
