package dusk_test

// Each test here is a kind of fault that comparable libraries have shipped.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(b []byte) (int, error) { return f(b) }

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }

func TestClaimsCostNoMemory(t *testing.T) {
	for digits, cause := range map[string]error{
		"0600 ffff":                          io.ErrUnexpectedEOF,
		"0700 ffff":                          io.ErrUnexpectedEOF,
		"1200 7fff":                          io.ErrUnexpectedEOF,
		"2200 80808007":                      io.ErrUnexpectedEOF,
		"1000 0000 0000 0800 0800 0000 0001": io.ErrUnexpectedEOF,
		"1000 0000 0000 7fff 7fff 0000 7fff": dusk.ErrTooLarge,
		strings.Repeat("0000 7fff", 60):      io.ErrUnexpectedEOF,
	} {
		var parseErr, readErr error
		require.Less(t, bytesAllocated(func() {
			_, parseErr = dusk.Parse(unhex(digits))
			_, readErr = dusk.NewReader(bytes.NewReader(unhex(digits))).Read()
		}), 16<<10)
		require.ErrorIs(t, parseErr, cause)
		require.ErrorIs(t, readErr, cause)
	}
}

func TestDepthLimitHoldsInAFieldThatNobodyReads(t *testing.T) {
	b := slices.Concat(unhex("0000 0002 0105"), nest(100_000))
	for _, limits := range []dusk.Limits{{}, {MaxDepth: math.MaxInt}} {
		r := dusk.NewReader(bytes.NewReader(b))
		r.SetLimits(limits)
		require.ErrorIs(t, errorOnly(r.Read()), dusk.ErrTooDeep)
		require.ErrorIs(t, errorOnly(limits.Parse(b)), dusk.ErrTooDeep)
	}
}

func TestTheInputMayBeReused(t *testing.T) {
	for _, want := range []dusk.Message{everything(), sheet().With(dusk.String(1, "a")), dusk.Int(1, 2)} {
		b := []byte(want.Wire())
		whole, _ := dusk.Parse(b)
		first, _, _ := dusk.Cut(b)
		var unmarshaled dusk.Message
		require.NoError(t, unmarshaled.UnmarshalBinary(b))
		r := dusk.NewReader(io.MultiReader(bytes.NewReader(b), bytes.NewReader(nest(60))))
		read, _ := r.Read()
		require.NoError(t, errorOnly(r.Read()))
		var builder dusk.Builder
		built := builder.Add(want).Message()
		builder.Reset().Long(0, -1)
		clear(b)
		for _, m := range []dusk.Message{whole, first, unmarshaled, read, built} {
			requireSame(t, want, m)
		}
	}
}

func TestAnEndBetweenMessagesIsNotAnEndInsideOne(t *testing.T) {
	stream := everything().For(1).Wire()
	for size := range len(stream) + 1 {
		r := dusk.NewReader(strings.NewReader(stream[:size]))
		_, err := r.Read()
		if size == len(stream) {
			require.NoError(t, err)
			_, err = r.Read()
		}
		if size == 0 || size == len(stream) {
			require.Equal(t, io.EOF, err)
		} else {
			require.ErrorIs(t, err, io.ErrUnexpectedEOF)
			require.NotErrorIs(t, err, io.EOF)
		}
	}
	var errs []error
	for _, err := range dusk.NewReader(strings.NewReader(stream + stream[:5])).All() {
		errs = append(errs, err)
	}
	require.Len(t, errs, 2)
	require.ErrorIs(t, errs[1], io.ErrUnexpectedEOF)
}

// The peer never closes, so this shows too that a whole message is delivered
// without waiting for more.
func TestAReadGoesOnAfterATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		r, b := dusk.NewReader(ours), []byte(everything().Wire())
		for split := 1; split < len(b); split++ {
			go theirs.Write(b[:split])
			require.NoError(t, ours.SetReadDeadline(time.Now().Add(time.Second)))
			require.ErrorIs(t, errorOnly(r.Read()), os.ErrDeadlineExceeded)
			go theirs.Write(b[split:])
			require.NoError(t, ours.SetReadDeadline(time.Now().Add(time.Second)))
			m, _ := r.Read()
			requireSame(t, everything(), m)
		}
		require.EqualValues(t, len(b)*(len(b)-1), r.Offset())
	})
}

func TestAWholeMessageIsDeliveredWithoutAnotherRead(t *testing.T) {
	for m := range everything().With(dusk.List(1), dusk.Strings(2), dusk.Bytes(3, nil)).Fields() {
		got, _ := dusk.NewReader(io.MultiReader(strings.NewReader(m.Wire()), readerFunc(func([]byte) (int, error) {
			t.Error("the Reader waited for more")
			return 0, io.EOF
		}))).Read()
		requireSame(t, m, got)
	}
}

func TestAwkwardSourcesGiveTheSameMessages(t *testing.T) {
	stream := strings.Repeat(everything().Wire()+dusk.Bytes(1, make([]byte, 70_000)).Wire()+dusk.Notify(2).Wire(), 3)
	stuttering := func(r io.Reader) io.Reader {
		calls := 0
		return readerFunc(func(b []byte) (int, error) {
			calls++
			if calls%50 != 0 {
				return 0, nil
			}
			return r.Read(b)
		})
	}
	for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader, stuttering} {
		var got strings.Builder
		for m, err := range dusk.NewReader(wrap(strings.NewReader(stream))).All() {
			require.NoError(t, err)
			got.WriteString(m.Wire())
		}
		require.True(t, stream == got.String())
	}

	silent := readerFunc(func([]byte) (int, error) { return 0, nil })
	require.Equal(t, io.ErrNoProgress, errorOnly(dusk.NewReader(silent).Read()))

	broken := errors.New("broken")
	r := dusk.NewReader(readerFunc(func(b []byte) (int, error) { return copy(b, "\x01\x02"), broken }))
	require.NoError(t, errorOnly(r.Read()))
	require.Equal(t, broken, errorOnly(r.Read()))
}

func TestTrailingBytesAreCounted(t *testing.T) {
	e := requireFault(t, parsed("0100 010203").Err(), dusk.ErrTrailing)
	require.EqualError(t, e, "dusk: byte 2: trailing bytes: 3 more after the message")
}

func TestUnknownFieldsSurviveAnEdit(t *testing.T) {
	newer := parsed("0000 0003 7f63 02abcd 0201 05 c864" + idHex + "00")
	requireSame(t, parsed("0000 0003 7f63 02abcd 0201 06 c864"+idHex+"00"), newer.With(dusk.Byte(1, 6)))
}

func TestAbsentIsNotZero(t *testing.T) {
	m := sheet(1, 0)
	require.NoError(t, errorOnly(m.Get(1).Int()))
	require.ErrorIs(t, errorOnly(m.Get(2).Int()), dusk.ErrMissing)
}

func TestJavaStrings(t *testing.T) {
	m := parsed("0601 0008 c080 eda0bdedb880")
	requireSame(t, m, dusk.String(1, "\x00😀"))
	requireOr(t, "\x00😀")(m.Text())

	text, err := parsed("0601 0004 61 eda0bd").Text()
	require.Equal(t, "a\ufffd", text)
	requireFault(t, err, dusk.ErrString, 1)
	texts, err := parsed("0701 0002 0003 edb880 0001 62").Strings()
	require.Equal(t, []string{"\ufffd", "b"}, texts)
	requireFault(t, err, dusk.ErrString, 1)
}

func TestNoByteOfABadMessageIsWritten(t *testing.T) {
	var out bytes.Buffer
	w, long := dusk.NewWriter(&out), strings.Repeat("x", 65536)
	bad := dusk.List(1, append(repeated(dusk.Int(0, 0), 30_000), dusk.List(2, dusk.String(3, long)))...)
	requireFault(t, w.Write(dusk.Notify(0), bad), dusk.ErrTooLarge, 1, 2, 3)
	requireFault(t, w.WriteBuilder(new(dusk.Builder).Notify(0).List(2).String(3, long).End()), dusk.ErrTooLarge, 2, 3)
	require.NoError(t, w.Write(dusk.Notify(4), dusk.Notify(5)))
	require.Equal(t, unhex("0104 0105"), out.Bytes())
}

func TestAWriterStaysFailed(t *testing.T) {
	for returned, want := range map[error]error{io.ErrClosedPipe: io.ErrClosedPipe, nil: io.ErrShortWrite} {
		writes := 0
		w := dusk.NewWriter(writerFunc(func(b []byte) (int, error) { writes++; return len(b) / 2, returned }))
		require.Equal(t, want, w.Write(dusk.Int(1, 2), dusk.Int(3, 4)))
		require.Equal(t, want, w.Write(dusk.Notify(1)))
		require.Equal(t, want, w.WriteBuilder(new(dusk.Builder).Notify(1)))
		require.Equal(t, 1, writes)
	}
}

func TestNoPasswordShows(t *testing.T) {
	const password = "731904628"
	var out bytes.Buffer
	for _, secret := range []dusk.Message{
		dusk.String(4, password), dusk.Strings(4, password), dusk.Bytes(4, []byte(password)), dusk.Int(4, 731904628),
		dusk.Transaction(4, dusk.Item{Name: password}), dusk.EntityUpdate(4, dusk.Entity{Name: password}), dusk.String(4, password+"\xff"),
	} {
		login := dusk.List(0, secret, dusk.String(3, "ada"))
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
			fmt.Fprintf(&out, strings.Repeat(verb, 4), login, &login, []dusk.Message{login}, login.Index())
		}
		slog.New(slog.NewTextHandler(&out, nil)).Info("login", "m", login)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("login", "m", login)
		fmt.Fprint(&out, errorOnly(login.Get(4).Byte()), errorOnly(login.Get(4).Text()), errorOnly(login.Get(4).Map()))
		for size := range len(login.Wire()) {
			m, err := dusk.Parse([]byte(login.Wire()[:size]))
			fmt.Fprintf(&out, "%v %#v", m, err)
		}
	}
	for _, container := range []string{"byte", "float", "bytes", "list"} {
		fmt.Fprint(&out, fromJSON(`{"type":"`+container+`","name":4,"value":"`+password+`x"}`).Err())
	}
	require.Contains(t, out.String(), "0 list{4 string(9), 3 string(3)}")
	require.NotContains(t, out.String(), password)
	require.NotContains(t, out.String(), fmt.Sprintf("%x", password))
}

// Decoding into an any makes every number a float64, as JavaScript does.
func TestIDsAndNaNsSurviveJavaScript(t *testing.T) {
	want := dusk.List(0, dusk.Long(1, 1<<53+1), parsed("0502 7f800001"), parsed("2103 8000000000000000"), dusk.Float(4, 0.1)).For(math.MaxInt64)
	var loose any
	require.NoError(t, json.Unmarshal([]byte(jsonOf(t, want)), &loose))
	text, err := json.Marshal(loose)
	require.NoError(t, err)
	requireSame(t, want, fromJSON(string(text)))
}
