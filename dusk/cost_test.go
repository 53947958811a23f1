package dusk_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

// bytesAllocated takes the least of a few runs, since the runtime allocates too.
func bytesAllocated(f func()) int {
	least := math.MaxInt
	for range 3 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		f()
		runtime.ReadMemStats(&after)
		least = min(least, int(after.TotalAlloc-before.TotalAlloc))
	}
	return least
}

// kept stops the compiler from putting a result on the stack.
var kept dusk.Message

func TestAllocations(t *testing.T) {
	m := dusk.List(0, dusk.Int(1, 2), dusk.Long(2, 3).For(4), dusk.Float(3, 1), dusk.Double(4, 1),
		dusk.String(5, strings.Repeat("hé世", 20)), dusk.List(6, everything()), dusk.Map(7, someMap), dusk.Transaction(8, someItem))
	b, manyLists := []byte(m.Wire()), dusk.List(0, repeated(dusk.List(1), 2000)...)
	var builder dusk.Builder
	w, tiles, items := dusk.NewWriter(io.Discard), make([]int16, 0, 8), make([]dusk.Item, 0, 8)
	for name, c := range map[string]struct {
		want float64
		f    func()
	}{
		"Get":         {0, func() { kept = m.Get(6).Get(1).Get(9) }},
		"Get missing": {0, func() { kept = m.Get(6).Get(99).Get(1); kept.Int() }},
		"Index":       {0, func() { index := m.Index(); kept = index.Get(5) }},
		"Fields": {0, func() {
			for kept = range m.Fields() {
			}
		}},
		"Walk": {0, func() {
			for _, kept = range m.Walk() {
			}
		}},
		"integers":  {0, func() { m.Get(1).Byte(); m.Get(1).Short(); m.Get(1).Int(); m.Get(2).Long(); m.Get(2).EntityID() }},
		"floats":    {0, func() { m.Get(3).Float(); m.Get(4).Double() }},
		"Text":      {0, func() { m.Get(5).Text() }},
		"Or":        {0, func() { dusk.Or(m.Get(1), 0); dusk.Or(m.Get(99), 0); dusk.Or(m.Get(5), "") }},
		"appending": {0, func() { m.Get(7).AppendMap(tiles); m.Get(8).AppendTransaction(items) }},
		"Writer":    {0, func() { w.Write(m, m) }},
		"Builder": {0, func() {
			builder.Reset().List(0).String(1, "\x00😀").For(2).Add(manyLists)
			for _, s := range specimens {
				s.build(&builder)
			}
			w.WriteBuilder(builder.End().For(3))
		}},
		"ParseBorrowed": {0, func() { kept, _ = dusk.ParseBorrowed(b) }},
		"Write":         {0, func() { dusk.Write(w, score{Points: 1, Player: "Zoë"}) }},
		"Parse":         {1, func() { kept, _ = dusk.Parse(b) }},
		"Parse deep":    {1, func() { kept, _ = dusk.Limits{MaxDepth: 1000}.Parse(b) }},
		"Cut":           {1, func() { kept, _, _ = dusk.Cut(b) }},
	} {
		require.Equal(t, c.want, testing.AllocsPerRun(20, c.f), name)
	}
	require.NoError(t, builder.Err())
}

func TestAllocationsOfTypedValues(t *testing.T) {
	value := score{Points: 1, Player: "Zoë", Clan: "Owls"}
	m := dusk.Encode(value)
	b := []byte(m.Wire())
	large := verbatim(dusk.Bytes(9, make([]byte, 20_000)).Wire())
	deep := verbatim("\x00\x09\x00\x01" + string(nest(999)))
	var flat taggedScore
	var mixed pet
	petBytes := []byte(dusk.List(9, dusk.String(0, "Rex"), dusk.Short(1, 3)).Wire())
	for name, c := range map[string]struct {
		want float64
		f    func()
	}{
		"Encode":               {1, func() { kept = dusk.Encode(value) }},
		"Encode large":         {1, func() { kept = dusk.Encode(large) }},
		"Encode deep":          {1, func() { kept = dusk.Encode(deep) }},
		"Marshal":              {1, func() { kept, _ = dusk.Marshal(9, &flat) }},
		"Unmarshal":            {0, func() { dusk.Unmarshal(m, &flat) }},
		"UnmarshalBytes":       {1, func() { dusk.UnmarshalBytes(b, &flat) }},
		"UnmarshalBytes mixed": {1, func() { dusk.UnmarshalBytes(petBytes, &mixed) }},
	} {
		got := testing.AllocsPerRun(100, c.f)
		require.NoError(t, kept.Err(), name)
		require.True(t, got == c.want || raceDetector(), "%s allocates %v times", name, got)
	}
	require.Equal(t, taggedScore(value), flat)
	require.Equal(t, pet{"Rex", 3}, mixed)
}

// raceDetector reports whether that is on. It empties pools, which adds allocations.
func raceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestMessagesThatArriveTogetherShareOneAllocation(t *testing.T) {
	var source bytes.Buffer
	r := dusk.NewReader(&source)
	move, chat := dusk.Byte(1, 2).For(3), dusk.String(4, "hello")
	burst := strings.Repeat(move.Wire()+chat.Wire(), 200) // 4,000 bytes
	readBurst := func() {
		source.WriteString(burst)
		for range 400 {
			kept, _ = r.Read()
		}
	}
	for range 5 { // the Reader's buffer grows
		readBurst()
	}
	require.EqualValues(t, 1, testing.AllocsPerRun(20, readBurst))
	requireSame(t, chat, kept)
}

func TestAKeptMessagePinsAtMostFourKiB(t *testing.T) {
	const count, apart = 200, 10_000
	stream := strings.Repeat(dusk.Int(1, 2).Wire(), count*apart)
	r := dusk.NewReader(strings.NewReader(stream))
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	var few []dusk.Message
	for i := range count * apart {
		m, err := r.Read()
		if err != nil {
			t.Fatal(err)
		}
		if i%apart == 0 {
			few = append(few, m)
		}
	}
	with := live()
	clear(few)
	require.Less(t, with-live(), count*(4<<10)*5/4)
	runtime.KeepAlive(few)
}

func TestAMessageThatArrivesAloneTakesOneAllocation(t *testing.T) {
	var source bytes.Buffer
	r := dusk.NewReader(&source)
	traffic := []dusk.Message{dusk.Bytes(0, make([]byte, 3000)), dusk.Notify(1), dusk.Notify(1), everything()}
	require.EqualValues(t, len(traffic), testing.AllocsPerRun(100, func() {
		for _, m := range traffic {
			source.WriteString(m.Wire())
			kept, _ = r.Read()
		}
	}))
	requireSame(t, everything(), kept)
}

func TestAReaderGivesBackALargeBuffer(t *testing.T) {
	var source bytes.Buffer
	offered := 0
	r := dusk.NewReader(readerFunc(func(b []byte) (int, error) { offered = len(b); return source.Read(b) }))
	for size, smallOnes := range map[int]int{1 << 20: 1, 30_000: 100} {
		for _, m := range append([]dusk.Message{dusk.Bytes(0, make([]byte, size))}, repeated(dusk.Notify(1), smallOnes)...) {
			source.WriteString(m.Wire())
			require.NoError(t, errorOnly(r.Read()))
		}
		require.Equal(t, 1024, offered)
	}
}

var widest = dusk.Limits{MaxDepth: 1000}

// A subject is one message in each form that an operation may start from.
type subject struct {
	m          dusk.Message
	wire, json []byte
	fields     []dusk.Message
	build      func(*dusk.Builder)
}

var extremes = []struct {
	name  string
	most  int
	build func(b *dusk.Builder, n int)
}{
	{"wide", 32767, func(b *dusk.Builder, n int) {
		b.List(1)
		for i := range n {
			b.Int(dusk.Name(i%255), int32(i))
		}
		b.End()
	}},
	{"deep", 1000, func(b *dusk.Builder, n int) {
		for range n {
			b.List(1)
		}
		for range n {
			b.Int(2, 0).End().For(3)
		}
	}},
}

func newSubject(build func(*dusk.Builder, int), n int) (s subject) {
	s.build = func(b *dusk.Builder) { build(b, n) }
	var b dusk.Builder
	s.build(&b)
	s.m = b.Message()
	s.wire = []byte(s.m.Wire())
	s.json, _ = s.m.MarshalJSON()
	for f := range s.m.Fields() {
		s.fields = append(s.fields, f)
	}
	return s
}

var operations = []struct {
	name string
	do   func(subject) error
}{
	{"Builder", func(s subject) error { var b dusk.Builder; s.build(&b); return b.Err() }},
	{"List", func(s subject) error { return dusk.List(1, s.fields...).Err() }},
	{"For", func(s subject) error { return s.m.For(1).Err() }},
	{"Parse", func(s subject) error { return errorOnly(widest.Parse(s.wire)) }},
	{"ReadBytewise", func(s subject) error {
		r := dusk.NewReader(iotest.OneByteReader(bytes.NewReader(s.wire)))
		r.SetLimits(widest)
		return errorOnly(r.Read())
	}},
	{"Write", func(s subject) error { return dusk.NewWriter(io.Discard).Write(s.m) }},
	{"Get", func(s subject) error { return errorOnly(dusk.Or(s.m.Get(255), 0)) }},
	{"Index", func(s subject) error { index := s.m.Index(); return index.Get(2).Err() }},
	{"Fields", func(s subject) error {
		for kept = range s.m.Fields() {
		}
		return kept.Err()
	}},
	{"Walk", func(s subject) error {
		for _, kept = range s.m.Walk() {
		}
		return kept.Err()
	}},
	{"With", func(s subject) error { return s.m.With(s.fields...).Err() }},
	{"Without", func(s subject) error { return s.m.Without(2).Err() }},
	{"Diff", func(s subject) error { return dusk.Diff(s.m, s.m).Err() }},
	{"String", func(s subject) error { return errorOnly(io.WriteString(io.Discard, s.m.String())) }},
	{"MarshalJSON", func(s subject) error { return errorOnly(s.m.MarshalJSON()) }},
	{"ParseJSON", func(s subject) error { return errorOnly(widest.ParseJSON(s.json)) }},
}

// Eight times the size would take 64 times the memory if the cost were quadratic.
func TestMemoryGrowsInStepWithSize(t *testing.T) {
	for _, shape := range extremes {
		small, large := newSubject(shape.build, shape.most/8), newSubject(shape.build, shape.most)
		for _, op := range operations {
			t.Run(shape.name+"/"+op.name, func(t *testing.T) {
				require.NoError(t, op.do(large))
				require.LessOrEqual(t, bytesAllocated(func() { op.do(large) }), 20*bytesAllocated(func() { op.do(small) })+1024)
			})
		}
	}
}

// Time is in step with size where ns/item is alike for both sizes.
func BenchmarkScaling(b *testing.B) {
	for _, shape := range extremes {
		for _, op := range operations {
			for _, n := range []int{shape.most / 8, shape.most} {
				b.Run(fmt.Sprintf("%s/%s/%d", shape.name, op.name, n), func(b *testing.B) {
					s := newSubject(shape.build, n)
					for b.Loop() {
						if err := op.do(s); err != nil {
							b.Fatal(err)
						}
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(n), "ns/item")
				})
			}
		}
	}
}
