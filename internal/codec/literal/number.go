package literal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/internal/codec/cause"
)

// A Float is one of the two float containers. Values go in and out as bits,
// since a conversion may change a NaN.
type Float struct {
	size                int // in bits
	sign, infinity, nan uint64
}

// The float containers.
var (
	Float32 = Float{32, 1 << 31, 0x7F800000, 0x7FC00000}
	Float64 = Float{64, 1 << 63, 0x7FF0000000000000, 0x7FF8000000000000}
)

// FloatOfSize returns the container whose values take size bytes.
func FloatOfSize(size int) Float {
	if size == 4 {
		return Float32
	}
	return Float64
}

// FloatBits returns the bits of a float, given its 4 or 8 bytes on the wire.
func FloatBits(value []byte) uint64 {
	if len(value) == 4 {
		return uint64(binary.BigEndian.Uint32(value))
	}
	return binary.BigEndian.Uint64(value)
}

// Append appends the shortest number that gives these bits, or a quoted word.
func (f Float) Append(dst []byte, bits uint64) []byte {
	switch {
	case bits == f.sign:
		return append(dst, `"-0"`...)
	case bits == f.infinity:
		return append(dst, `"Infinity"`...)
	case bits == f.sign|f.infinity:
		return append(dst, `"-Infinity"`...)
	case bits == f.nan:
		return append(dst, `"NaN"`...)
	case f.isNaN(bits):
		return append(strconv.AppendUint(append(dst, `"NaN:`...), bits, 16), '"')
	}
	v := f.Value(bits)
	if size := math.Abs(v); size == 0 || 1e-6 <= size && size < 1e21 {
		return strconv.AppendFloat(dst, v, 'f', -1, f.size)
	}
	dst = strconv.AppendFloat(dst, v, 'e', -1, f.size)
	if n := len(dst); dst[n-3] == '-' && dst[n-2] == '0' { // e-07 becomes e-7
		dst = append(dst[:n-2], dst[n-1])
	}
	return dst
}

// Value returns the number that bits stand for.
func (f Float) Value(bits uint64) float64 {
	if f.size == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// Parse reads what Append writes, without any quotes.
func (f Float) Parse(s string) (bits uint64, err error) {
	switch s {
	case "Infinity":
		return f.infinity, nil
	case "-Infinity":
		return f.sign | f.infinity, nil
	case "NaN":
		return f.nan, nil
	}
	if digits, ok := strings.CutPrefix(s, "NaN:"); ok {
		bits, err = strconv.ParseUint(digits, 16, f.size)
		if err != nil || !f.isNaN(bits) {
			return 0, &Error{cause.ErrRange, fmt.Sprintf("want the %d hex digits of a NaN", f.size/4)}
		}
		return bits, nil
	}
	v, err := parseDecimal(s, f.size)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, &Error{cause.ErrRange, fmt.Sprintf("too large for a %d-bit float", f.size)}
	case err != nil:
		return 0, &Error{cause.ErrSyntax, `want a number, "NaN", "Infinity" or "-Infinity"`}
	case f.size == 32:
		return uint64(math.Float32bits(float32(v))), nil
	}
	return math.Float64bits(v), nil
}

func (f Float) isNaN(bits uint64) bool { return bits&^f.sign > f.infinity }

// An Error says why text is not the number that was wanted.
type Error struct {
	Cause  error
	Detail string
}

func (e *Error) Error() string { return e.Cause.Error() + ": " + e.Detail }

// ParseInt reads a decimal integer from lo to hi. It takes 1.0 and 1e3 too, as
// other programs write them, up to the size at which such a number may have
// been rounded.
func ParseInt(s string, lo, hi int64) (int64, error) {
	v, err := strconv.ParseInt(s, 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		f, err := parseDecimal(s, 64)
		if errors.Is(err, strconv.ErrSyntax) {
			return 0, &Error{cause.ErrSyntax, "want a whole number"}
		}
		mantissa, _, _ := strings.Cut(strings.ToLower(s), "e")
		v = int64(f)
		rounded := digitsOf(mantissa) != digitsOf(strconv.FormatInt(v, 10))
		if math.Abs(f) > 1<<53 || float64(v) != f || rounded {
			return 0, &Error{cause.ErrRange, fmt.Sprintf("want a whole number from %d to %d, in plain digits", lo, hi)}
		}
	}
	if errors.Is(err, strconv.ErrRange) || v < lo || v > hi {
		return 0, &Error{cause.ErrRange, fmt.Sprintf("want %d to %d", lo, hi)}
	}
	return v, nil
}

// digitsOf returns the significant digits of a decimal number.
func digitsOf(s string) string { return strings.Trim(strings.ReplaceAll(s, ".", ""), "+-0") }

// parseDecimal is strconv.ParseFloat without Go's own forms, such as 0x1p4 and inf.
func parseDecimal(s string, size int) (float64, error) {
	if strings.Trim(s, "0123456789+-.eE") != "" {
		return 0, strconv.ErrSyntax
	}
	return strconv.ParseFloat(s, size)
}
