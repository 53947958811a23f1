package randomschema

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// names is what has been declared so far. A new type uses only those, so that none holds
// itself by accident.
type names struct {
	enums   []valueType
	aliases []valueType // each may stand wherever a number may
	lists   []string
	packed  []string
	bounded []string // the packed types that a kind may hold: they have no secret, and a max on each length
	count   int      // of all names, which keeps each new one apart
}

// A maker makes the random choices.
type maker struct {
	*rand.Rand
	Schema
	shared bool // what it declares goes into SharedFile
}

func (m *maker) oneIn(n int) bool { return m.IntN(n) == 0 }

func pick[T any](m *maker, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m *maker) newName(prefix string) string {
	m.names.count++
	return fmt.Sprint(prefix, m.names.count)
}

func (m *maker) declare(head string, b block) {
	m.declarations = append(m.declarations, declaration{head, m.shared, b})
}

// New returns a valid schema, which duskgen has no warning for.
func New(seed uint64) Schema {
	m := &maker{Rand: rand.New(rand.NewPCG(seed, 0)), shared: true}
	m.firstLine = []string{"import session", "", "import duskz", "include session"}[seed%4]
	m.declare(fmt.Sprint("const few = ", 1+m.IntN(5)), block{})
	m.declare("const half = 0.5", block{})
	m.declare(`const motto = "é"`, block{})
	m.declare("const pause = 1m30s", block{})
	m.declareEnum("ubyte")
	m.declareTypes()
	m.declareKind(255)
	m.declareSharedMessages()

	m.shared = false
	m.declareExtensions()
	m.declareEnum(pick(m, integers...))
	m.declareTypes()
	m.declareKind(m.IntN(255))
	m.declareMessages()
	return m.Schema
}

func (m *maker) declareTypes() {
	alias := m.single(inKind)
	for alias.excludesZero {
		alias = m.single(inKind)
	}
	name := m.newName("Alias")
	m.declare(fmt.Sprintf("type %s = %v", name, alias), block{})
	m.names.aliases = append(m.names.aliases, valueType{word: name, defaults: alias.defaults})

	m.declarePacked(inKind)
	m.declarePacked(inPacked)
	for range 2 {
		m.declareList()
	}
}

func (m *maker) declareEnum(base string) {
	name := m.newName("Enum")
	values := m.block(inEnum, 1+m.IntN(3))
	m.declare(fmt.Sprintf("enum %s : %s", name, base), values)
	m.names.enums = append(m.names.enums, valueType{word: name, defaults: []string{values.fields[0].name}})
}

// declarePacked declares a packed type whose fields could also stand in this place.
func (m *maker) declarePacked(fits place) {
	name := m.newName("Packed")
	fields := block{place: inPacked}
	for range 1 + m.IntN(6) {
		f := m.field(fields, fits)
		if fits == inKind {
			f.attributes = ""
		}
		fields.fields = append(fields.fields, f)
	}
	m.declare(fmt.Sprintf("packed %s = %d", name, 128+len(m.names.packed)), fields)
	m.names.packed = append(m.names.packed, name)
	if fits == inKind {
		m.names.bounded = append(m.names.bounded, name)
	}
}

func (m *maker) declareList() {
	name := m.newName("List")
	fields := m.block(inList, m.IntN(9))
	switch m.IntN(4) {
	case 0: // it holds itself
		children := valueType{word: "repeated", elem: &valueType{word: name}}
		fields.fields = append(fields.fields, field{name: "children", number: m.freeNumber(fields), typ: children})
	case 1: // it has only single values, which generators have a fast path for
		for i, f := range fields.fields {
			fields.fields[i] = m.withType(field{name: f.name, number: f.number}, m.single(inList))
		}
	}
	m.declare("list "+name+textIf(m.oneIn(3), " in "+m.newName("Group")), fields)
	m.names.lists = append(m.names.lists, name)
}

// declareExtensions adds to an enum and a list of the shared file, and to the login.
func (m *maker) declareExtensions() {
	const number = 120 // above those of freeNumber
	m.declare("extend "+m.names.enums[0].word, block{place: inEnum, fields: []field{{name: "added", number: number}}})
	extended := []string{pick(m, m.names.lists...)}
	if m.firstLine != "" {
		extended = append(extended, "Login")
	}
	for _, list := range extended {
		added := field{name: m.newName("added"), number: number, optional: true, typ: m.single(inList)}
		m.declare("extend "+list, block{place: inList, fields: []field{added}})
	}
}

func (m *maker) declareKind(number int) {
	fields := m.block(inKind, 2+m.IntN(5))
	position := field{name: "place", typ: valueType{word: "vec3", limits: " range -8 8 step 0.25"}, attributes: " interpolate threshold half"}
	heading := field{name: "heading", typ: valueType{word: "short", limits: " range 0 359"}, attributes: " interpolate angle"}
	fields.fields = append(fields.fields, position, heading)
	rules := pick(m, "", " create anyone destroy owner", " priority 3")
	m.declare(fmt.Sprintf("kind %s = %d at place.x, place.z%s", m.newName("Kind"), number, rules), fields)
}

// declareSharedMessages declares some for the main file to import, with numbers above its own.
func (m *maker) declareSharedMessages() {
	list := valueType{word: pick(m, m.names.lists...)}
	m.declare("", block{place: inMessages, fields: []field{
		{name: m.newName("m"), number: 200, typ: m.tagged(0), attributes: m.messageAttributes()},
		{name: m.newName("m"), number: 201, typ: list, returns: pick(m, m.names.packed...)},
	}})
}

// declareMessages declares a message for each list and packed type, so that all are sent, and some more.
func (m *maker) declareMessages() {
	messages := m.block(inMessages, 6)
	add := func(f field) {
		f.name = m.newName("m")
		f.number = m.freeNumber(messages)
		messages.fields = append(messages.fields, f)
	}
	for _, name := range slices.Concat(m.names.lists, m.names.packed) {
		add(field{typ: valueType{word: name, entity: m.oneIn(4)}, attributes: m.messageAttributes()})
	}
	add(field{typ: valueType{word: "messages", limits: pick(m, "", " max few")}, attributes: m.direction()})
	add(field{
		typ:        valueType{inPlace: new(m.block(inList, m.IntN(3)))},
		returns:    pick(m, slices.Concat(m.names.lists, m.names.packed)...),
		fails:      pick(m, "", pick(m, m.names.lists...), "{ why = 0 string }"),
		attributes: m.traffic(),
	})

	// One name has a type for each direction.
	add(field{typ: m.tagged(0), attributes: " from client"})
	twin := messages.fields[len(messages.fields)-1]
	twin.typ = m.single(inList)
	twin.attributes = " from server"
	messages.fields = append(messages.fields, twin)

	// Chance alone seldom gives a key of bytes, or indexes that have names.
	named := valueType{word: "indexed", elem: new(m.single(inList)), indexes: m.names.enums[0].word}
	add(field{typ: valueType{word: "map", key: &valueType{word: "bytes[2]"}, elem: &named}})
	m.declare("", messages)
}

func (m *maker) block(where place, count int) block {
	b := block{place: where}
	for range count {
		b.fields = append(b.fields, m.field(b, where))
	}
	if b.isNumbered() && m.oneIn(3) {
		b.reserved = []int{m.freeNumber(b)}
	}
	return b
}

func (b block) isNumbered() bool { return b.place != inPacked && b.place != inKind }

// freeNumber returns a number below 120 that b doesn't use. Messages stay above DuskZ's.
func (m *maker) freeNumber(b block) int {
	for {
		number := pick(m, m.IntN(12), m.IntN(120))
		if b.place == inMessages {
			number = 32 + m.IntN(88)
		}
		taken := slices.ContainsFunc(b.fields, func(f field) bool { return f.number == number })
		if !taken && !slices.Contains(b.reserved, number) {
			return number
		}
	}
}

// awkwardNames mean something in the schema language, in generated code or in its language.
var awkwardNames = []string{
	"type", "range", "max", "import", "call", "const", "extend", "func", "class", "value", "id", "x", "err", "name", "len", "string",
}

func (m *maker) freeName(b block) string {
	name := pick(m, awkwardNames...)
	if b.place == inMessages || slices.ContainsFunc(b.fields, func(f field) bool { return f.name == name }) {
		return m.newName("f")
	}
	return name
}

// field returns one to add to b, which could also stand in the place where.
func (m *maker) field(b block, where place) field {
	f := field{name: m.freeName(b), number: m.freeNumber(b)}
	switch where {
	case inEnum:
		return f
	case inMessages:
		f.typ = m.tagged(0)
		f.attributes = m.messageAttributes()
		return f
	case inList:
		f.inOneof = m.oneIn(6)
		f.optional = f.inOneof || m.oneIn(4)
		f.attributes = textIf(m.oneIn(8), " secret")
		return m.withType(f, m.tagged(0))
	case inPacked:
		f.attributes = textIf(m.oneIn(8), " secret")
	case inKind:
		f.attributes = pick(m, "", "", " read owner", " write owner", " write anyone")
	}
	f.optional = m.oneIn(5)
	return m.withType(f, m.packable(where))
}

// withType returns f with the type t, and perhaps a default. It has one if it would
// otherwise be out of its range when absent.
func (m *maker) withType(f field, t valueType) field {
	f.typ = t
	f.defaultTo = ""
	switch {
	case f.optional:
	case t.entity || len(t.defaults) == 0:
		f.optional = t.excludesZero
	case t.excludesZero || m.oneIn(3):
		f.defaultTo = pick(m, t.defaults...)
	}
	return f
}

func (m *maker) messageAttributes() string {
	direction := m.direction()
	marks := textIf(m.oneIn(8), " secret") + textIf(m.oneIn(6), " unreliable")
	traffic := m.traffic()
	if direction == " from server" && traffic == clientRate {
		traffic = ""
	}
	return direction + marks + traffic
}

func (m *maker) direction() string { return pick(m, "", " from client", " from server") }

// clientRate gets a warning on a message that only the server sends.
const clientRate = " rate half burst 10"

func (m *maker) traffic() string {
	return pick(m, "", "", "", " channel 1", " priority urgent", " channel few priority bulk", clientRate)
}
