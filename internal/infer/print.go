package infer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A printer collects a draft's declarations. In its lines, a tab ends a column.
type printer struct {
	packed   map[dusk.Type]bool
	lists    []string
	messages []string
	leftOut  []string
}

// String returns the draft in the .dusk language.
func (d *Draft) String() string {
	hasSession := d.hasLogin && !d.breaksSession
	p := printer{packed: map[dusk.Type]bool{}}
	for i := range d.trees[schema.Either].messages {
		name := dusk.Name(i)
		all := &d.trees[schema.Either].messages[name]
		switch {
		case all.count == 0:
		case hasSession && name == protocol.MSG_AUTH:
			p.noteLoginFields(all)
		case hasSession && name <= protocol.MSG_QUERY:
		case hasSession && name >= netwire.First:
			p.leaveOut(fmt.Sprint("message ", i), "the name is netcode's")
		default:
			p.message(name, all, &d.trees[schema.FromClient].messages[name], &d.trees[schema.FromServer].messages[name])
		}
	}

	blocks := []string{fmt.Sprintf("// A draft, from traffic. Messages seen: %d.\nprotocol draft version 1", d.count)}
	if hasSession {
		blocks = append(blocks, "import session")
	}
	for _, code := range slices.Sorted(maps.Keys(p.packed)) {
		blocks = append(blocks, fmt.Sprintf("// A payload doesn't say what its fields are.\npacked Packed%d = %[1]d {}", uint8(code)))
	}
	blocks = append(blocks, p.lists...)
	blocks = append(blocks, align(p.messages), strings.Join(p.leftOut, "\n"))
	blocks = slices.DeleteFunc(blocks, func(block string) bool { return block == "" })
	return strings.Join(blocks, "\n\n") + "\n"
}

func (p *printer) leaveOut(what, why string) {
	p.leftOut = append(p.leftOut, fmt.Sprintf("// Left out: %s, since %s.", what, why))
}

func (p *printer) noteLoginFields(login *place) {
	for _, name := range slices.Sorted(maps.Keys(login.fields)) {
		if netwire.FirstGameField <= name && name < netwire.First {
			p.leaveOut(fmt.Sprint("field ", uint8(name), " of the login"), "session declares that message")
		}
	}
}

// message declares a name once, or once for each sender if their shapes differ.
func (p *printer) message(name dusk.Name, all, client, server *place) {
	type declaration struct {
		*place
		suffix, from string
	}
	var declarations []declaration
	switch {
	case client.count == all.count:
		declarations = []declaration{{client, "", " from client"}}
	case server.count == all.count:
		declarations = []declaration{{server, "", " from server"}}
	case client.count+server.count < all.count || sameShape(client, server):
		declarations = []declaration{{all, "", ""}}
	default:
		declarations = []declaration{{client, "Client", " from client"}, {server, "Server", " from server"}}
	}
	number := uint8(name)
	for _, d := range declarations {
		// To declare only the other sender's would forbid this one's.
		if why := d.obstacle(); why != "" {
			p.leaveOut(fmt.Sprint("message ", number), why)
			return
		}
	}
	for _, d := range declarations {
		typ := p.typeOf(d.place, fmt.Sprintf("M%d%s", number, d.suffix)) + secretWord(d.place)
		remark := join(fmt.Sprint("seen ", d.count), d.contents())
		p.messages = append(p.messages, fmt.Sprintf("message m%d\t= %[1]d %s%s\t// %s", number, typ, d.from, remark))
	}
}

// typeOf returns the type of a place that has no obstacle. If that needs a list, it is declared as listName.
func (p *printer) typeOf(at *place, listName string) string {
	f := at.forms[0]
	switch element := at.element(); {
	case f.container.IsCustom():
		p.packed[f.container] = true
		return fmt.Sprintf("%sPacked%d", f.prefix(), uint8(f.container))
	case element != nil:
		return f.prefix() + "repeated " + p.typeOf(element, listName+"Item")
	case f.container == dusk.TypeList:
		p.list(at, listName)
		return f.prefix() + listName
	}
	return f.String()
}

func (p *printer) list(at *place, listName string) {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(at.fields)) {
		field := at.fields[name]
		number := uint8(name)
		if why := field.obstacle(); why != "" {
			p.leaveOut(fmt.Sprintf("field %d of %s", number, listName), why)
			continue
		}
		typ := p.typeOf(field, fmt.Sprintf("%sF%d", listName, number))
		if !at.secret {
			typ += secretWord(field)
		}
		var presence, repetition string
		if field.lists < at.count {
			typ = "optional " + typ
			presence = fmt.Sprintf("in %d of %d", field.lists, at.count)
		}
		if field.repeats {
			repetition = "it repeats, and a struct keeps only the first"
		}
		remark := cmp.Or(join(presence, field.contents(), repetition), "always there")
		lines = append(lines, fmt.Sprintf("  f%d\t= %[1]d %s\t// %s", number, typ, remark))
	}
	if at.incomplete {
		p.leaveOut("more fields of "+listName, fmt.Sprintf("a draft has up to %d fields, %d lists deep", maxFields, maxDepth))
	}
	body := ""
	if len(lines) > 0 {
		body = "\n" + align(lines) + "\n"
	}
	p.lists = append(p.lists, fmt.Sprintf("list %s {%s}", listName, body))
}

// secretWord returns the attribute for a place that is secret, or whose elements are.
func secretWord(at *place) string {
	for ; at != nil; at = at.element() {
		if at.secret {
			return " secret"
		}
	}
	return ""
}

// join joins the remarks that aren't empty.
func join(remarks ...string) string {
	return strings.Join(slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" }), "; ")
}

func align(lines []string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 1, ' ', 0)
	fmt.Fprint(columns, strings.Join(lines, "\n"))
	columns.Flush() // a Builder takes every write
	return text.String()
}
