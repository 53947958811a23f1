package pasted

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Literal returns the bytes that text spells as a programming language or its
// debugger does: in lists of numbers, or in strings with escapes.
//
// It knows no one language. Words before a list are passed over, as its type or a
// log's label. Once the list has begun, all but numbers and casts is an error.
func Literal(text io.Reader) io.Reader { return newReader(text, new(literalDecoder)) }

type literalDecoder struct {
	depth     int  // of brackets
	inList    bool // an element has come since the last closing bracket
	bracketed bool // some list had brackets, so bare numbers are not bytes
	inHex     bool // between Node's < and >
	inComment bool
	labelled  bool // this line has a bracket or a string, and what is outside is a label
	nextIndex int

	quote  byte // that closes the open string; a line's end does for a bare one
	inText bool // the last element was a string, which the next may continue
	isGo   bool // so the open string's other characters are UTF-8
}

func anchored(alternatives ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(alternatives, "|") + `)`)
}

const quotedCharacter = `'(?:[ -&(-\[\]-~]|\\[^']{1,5}|\\')'`

var (
	// annotation matches what has digits or brackets, and yet holds no byte.
	annotation = anchored(
		`/\*.*?\*/`, "```\\w*", `@\w+`, `\$\d+`, `\[(?:\d*|\.\.\.)\][a-z]\w*`, `\[Uint8Contents\]`, `&?\[u8; \d+\]`,
		`[A-Za-z_][\w.]*\[(?:\d*|0x[[:xdigit:]]+)\]`, `char \[\d+\]`, `buffer: ArrayBuffer[^\]]*`, `\[?byteLength\]?: \d+`,
		`(?:\(byte\)|\.toByte\(\)|unchecked\b|byte\b|u8\b)`)
	elision    = anchored(`\.\.\.`, `…`, `<repeats`, `\+\d+ more`)
	rowIndex   = regexp.MustCompile(`^\s*(?:\[(\d+)\]\s*[:=]?|(\d+) =)\s*[-\d']`)
	keyIndex   = regexp.MustCompile(`^"?(\d+)"?:\s*[-\d]`)
	number     = regexp.MustCompile(`^(-?(?:0[xX][[:xdigit:]]+|0b[01]+|\d+))(?:u8|u)?\b(?: ` + quotedCharacter + `| \(0x[[:xdigit:]]+\)| = 0x[[:xdigit:]]+)?`)
	character  = anchored(quotedCharacter)
	word       = anchored(`[\pL_][\pL\w]*`)
	plainText  = anchored(`"[^"\\]*"`, `'[^'\\]*'`)
	opensValue = regexp.MustCompile(`[\[{<"']`)
	escape     = regexp.MustCompile(`^\\(?:x([[:xdigit:]]{1,2})|([0-7]{1,3})|u([[:xdigit:]]{4})|U([[:xdigit:]]{8}))`)
)

// tokenLookahead is more than any token but a string is long.
const tokenLookahead = 256

func (d *literalDecoder) decode(dst []byte, l *lines) (_ []byte, i int, err error) {
	if l.before == 0 && d.quote == 0 {
		i, err = d.startLine(l)
	}
	for err == nil && i < len(l.text) && (l.whole || i+tokenLookahead < len(l.text)) {
		var size int
		switch {
		case d.inComment:
			size = len(l.text) - i
		case d.quote != 0:
			dst, size, err = d.inString(dst, l, i)
		default:
			dst, size, err = d.token(dst, l, i)
		}
		i += size
	}
	return dst, i, err
}

// startLine returns how much of a line is the index of a debugger's row.
func (d *literalDecoder) startLine(l *lines) (int, error) {
	d.inComment = false
	if match := rowIndex.FindSubmatch(l.text); match != nil {
		d.labelled = false
		d.bracketed = false
		d.inList = true
		return len(match[0]) - 1, d.checkIndex(string(match[1])+string(match[2]), l, 0)
	}
	if d.depth == 0 {
		d.inList = false
		d.labelled = opensValue.Match(l.text)
		if bytes.HasPrefix(l.text, []byte(`\`)) {
			d.quote = '\n'
		}
	}
	return 0, nil
}

func (d *literalDecoder) checkIndex(digits string, l *lines, i int) error {
	index, err := strconv.Atoi(digits)
	if err != nil || index != 0 && index != d.nextIndex {
		return l.errorAt(i, "the index should be %d: an element is missing or out of order", d.nextIndex)
	}
	d.nextIndex = index + 1
	return nil
}

// token decodes what starts at i, outside any string.
func (d *literalDecoder) token(dst []byte, l *lines, i int) (_ []byte, size int, _ error) {
	rest := l.text[i:min(i+tokenLookahead, len(l.text))]
	r, size := utf8.DecodeRune(rest)
	inLabel := d.depth == 0 && d.labelled
	if unicode.IsSpace(r) || r == ',' {
		return dst, size, nil
	} else if found := annotation.Find(rest); found != nil {
		return dst, len(found), nil
	} else if key := keyIndex.FindSubmatch(rest); key != nil && d.depth > 0 {
		return dst, len(key[0]) - 1, d.checkIndex(string(key[1]), l, i)
	}
	switch {
	case elision.Match(rest) && (!inLabel || d.inText):
		return dst, 0, l.errorAt(i, "whatever printed these bytes left some out here; print them all, as hex")
	case r == '#' && !inLabel || bytes.HasPrefix(rest, []byte("//")):
		d.inComment = true
	case r == '<' && (bytes.HasPrefix(rest, []byte("<Buffer")) || countDigits(rest[1:], 3) == 2):
		d.inHex = true
		d.depth++
		size = len(rest) - len(bytes.TrimPrefix(rest[1:], []byte("Buffer")))
	case r == '[' || r == '{':
		d.depth++
	case r == ']' || r == '}' || r == '>' && d.inHex:
		d.depth = max(d.depth-1, 0)
		d.inList, d.inHex, d.inText = false, false, false
	case d.inHex:
		if countDigits(rest, 3) != 2 {
			return dst, 0, l.errorAt(i, "not a byte in hex")
		}
		dst, _ = hex.AppendDecode(dst, rest[:2])
		size = 2
	case r == '"' || r == '\'':
		return d.startString(dst, l, i)
	case !inLabel && number.Match(rest):
		return d.number(dst, l, i, number.FindSubmatch(rest))
	case strings.ContainsRune("();", r):
	case d.inList || !inLabel && (unicode.IsDigit(r) || r == '.' && d.depth > 0):
		return dst, 0, l.errorAt(i, "not a number in a list of bytes")
	default:
		size = max(size, len(word.Find(rest)))
	}
	return dst, size, nil
}

func (d *literalDecoder) number(dst []byte, l *lines, i int, match [][]byte) (_ []byte, size int, _ error) {
	digits := bytes.TrimPrefix(match[1], []byte("-"))
	value, err := strconv.ParseInt(string(match[1]), 0, 16)
	switch {
	case len(digits) > 1 && digits[0] == '0' && unicode.IsDigit(rune(digits[1])):
		return dst, 0, l.errorAt(i, "a number with a leading zero may be hex, octal or decimal")
	case err != nil || value < -128 || value > 255:
		return dst, 0, l.errorAt(i, "this number doesn't fit a byte")
	case d.depth == 0 && d.bracketed:
		return dst, 0, l.errorAt(i, "a number outside the lists of bytes")
	}
	d.inList = true
	d.bracketed = d.depth > 0
	return append(dst, byte(value)), len(match[0]), nil
}

// startString decodes what a quote at i starts. A string without escapes can't
// hold the start of a message, so it is a word, or else bytes in hex or base64.
func (d *literalDecoder) startString(dst []byte, l *lines, i int) (_ []byte, size int, _ error) {
	rest := l.text[i:]
	plain := plainText.Find(rest)
	if plain == nil || d.inText || d.inList && character.Match(rest) {
		d.quote = rest[0]
		d.isGo = d.quote == '"'
		return dst, 1, nil
	}
	content := plain[1 : len(plain)-1]
	if len(content) > 0 && len(number.Find(content)) == len(content) && hasPrefix(content) {
		dst, _, err := d.number(dst, l, i+1, number.FindSubmatch(content))
		return dst, len(plain), err
	} else if decoded, err := hex.AppendDecode(dst, bytes.ReplaceAll(content, []byte(" "), nil)); err == nil {
		return decoded, len(plain), nil
	} else if d.inList {
		return dst, 0, l.errorAt(i, "not a number in a list of bytes")
	}
	around := bytes.ToLower(l.text[max(i-32, 0):min(i+len(plain)+16, len(l.text))])
	isBase64 := bytes.HasSuffix(l.text[:i], []byte("b")) || bytes.Contains(around, []byte("base64")) || bytes.Contains(around, []byte("b64"))
	if decoded, err := base64.StdEncoding.AppendDecode(dst, content); err == nil && isBase64 {
		dst = decoded
	}
	return dst, len(plain), nil
}

// inString decodes the character or escape at i.
func (d *literalDecoder) inString(dst []byte, l *lines, i int) (_ []byte, size int, _ error) {
	const letters, meanings = `abefnrtv\'"?`, "\a\b\x1b\f\n\r\t\v\\'\"?"
	rest := l.text[i:]
	r, size := utf8.DecodeRune(rest)
	switch {
	case r == rune(d.quote) || r == '\r' && d.quote == '\n':
		d.quote = 0
		d.inText = d.depth == 0
		return dst, size, nil
	case r == '\n' || r == '\r':
		return dst, 0, l.errorAt(i, "the string is not closed on its line")
	case r != '\\':
	case len(bytes.TrimSpace(rest)) == 1: // the line is continued
		return dst, len(rest), nil
	case strings.IndexByte(letters, rest[1]) >= 0:
		return append(dst, meanings[strings.IndexByte(letters, rest[1])]), 2, nil
	default:
		match := escape.FindSubmatch(rest)
		if match == nil {
			return dst, 0, l.errorAt(i, "an unknown escape")
		}
		base := 16
		if match[2] != nil {
			base = 8
		}
		value, _ := strconv.ParseUint(string(bytes.Join(match[1:], nil)), base, 32) // the digits are checked
		size = len(match[0])
		if match[1] != nil || match[2] != nil && value <= 0xFF {
			return append(dst, byte(value)), size, nil
		}
		r = rune(value)
		d.isGo = d.isGo && match[2] == nil && r >= utf8.RuneSelf // Go writes the others with \x
	}
	if !utf8.ValidRune(r) || r == utf8.RuneError || r >= utf8.RuneSelf && !d.isGo {
		return dst, 0, l.errorAt(i, "the bytes were decoded as text, so this character may stand for several; print them as hex")
	}
	return utf8.AppendRune(dst, r), size, nil
}

func (d *literalDecoder) finish(dst []byte, l *lines) ([]byte, error) {
	if d.depth > 0 || d.quote != 0 && d.quote != '\n' {
		return dst, l.errorAt(len(l.text), "a list or a string is never closed")
	}
	return dst, nil
}
