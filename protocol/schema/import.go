package schema

import (
	_ "embed"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	maxFiles = 256

	sessionFile = "<session>"
	duskzFile   = "<duskz>"
)

var (
	//go:embed session.dusk
	sessionSource string

	// A copy of package protocol's file, since embedding can't reach a parent directory.
	//go:embed duskz.dusk
	duskzSource string
)

var builtInSources = map[string]string{sessionFile: sessionSource, duskzFile: duskzSource}

// An Import is a file whose code is generated once, in a package of its own. What that
// file includes belongs to it too.
type Import struct {
	Name    string   // of its protocol
	File    string   // its path, or "session" or "duskz"
	BuiltIn bool     // it is one of those two
	Pos     Position // of the first line that imports it

	path string           // as a Position has it
	uses map[*Import]bool // all that it imports, directly or not
}

// fileLine reads the rest of a line that starts with verb, "include" or "import".
func (p *parser) fileLine(verb string) {
	t := p.peek()
	name, err := strconv.Unquote(t.text)
	if t.kind == word {
		name = t.text
	} else if t.kind != quoted || err != nil {
		p.unexpected(`a name, or a file in quotes`)
		return
	}
	p.next()
	if p.at(".") || p.at("/") {
		p.fail(t.pos, "leave out the extension, or put the file's name in quotes")
		return
	}
	file := findFile(verb, t.pos.File, name)
	if at := slices.Index(p.chain, file); at >= 0 {
		cycle := strings.Join(append(slices.Clone(p.chain[at:]), file), " "+verb+"s ")
		p.errorf(t.pos, "%s cycle: %s; move what they share into a file of its own", verb, cycle)
		return
	}
	if !slices.Contains(p.files, file) {
		p.readFile(verb, t.pos, file)
	}
	p.owner.use(p.importOf(file))
	source := p.sources[t.pos.File]
	if verb == "include" {
		source.includes = append(source.includes, file)
	} else {
		source.imports = append(source.imports, file)
	}
}

// findFile returns the file that a line of the file from names.
func findFile(verb, from, name string) string {
	switch {
	case name == "session":
		return sessionFile
	case name == "duskz" && verb == "import":
		return duskzFile
	case filepath.Ext(name) == "":
		name += ".dusk"
	}
	file := filepath.Clean(filepath.FromSlash(name))
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(filepath.Dir(from), file)
}

func (p *parser) readFile(verb string, pos Position, file string) {
	if len(p.files) >= maxFiles {
		p.errorf(pos, "a schema has at most %d files", maxFiles)
		return
	}
	source, builtIn := builtInSources[file]
	if !builtIn {
		var err error
		source, err = p.read(file)
		if e, ok := errors.AsType[*fs.PathError](err); ok {
			err = e.Err
		}
		if err != nil {
			p.errorf(pos, "can't %s %q: %v", verb, file, err)
			return
		}
	}
	if verb == "include" {
		p.parseFile(file, source, p.owner)
		return
	}
	imported := &Import{File: file, BuiltIn: builtIn, Pos: pos, path: file, uses: map[*Import]bool{}}
	if builtIn {
		imported.File = strings.Trim(file, "<>")
	}
	errsBefore := len(p.errs)
	p.parseFile(file, source, imported)
	p.schema.Imports = append(p.schema.Imports, imported)
	if imported.Name == "" && len(p.errs) == errsBefore {
		p.errorf(Position{file, 1, 1}, `this file is imported, so start it with "protocol NAME"`)
	}
}

// importOf returns the Import that reads a file, or nil if the file is included.
func (l *loader) importOf(file string) *Import {
	for _, imported := range l.schema.Imports {
		if imported.path == file {
			return imported
		}
	}
	return nil
}

// use records that i imports other. Either may be nil, for the schema itself.
func (i *Import) use(other *Import) {
	if i == nil || other == nil {
		return
	}
	i.uses[other] = true
	for indirect := range other.uses {
		i.uses[indirect] = true
	}
}

// ownerOfBoth returns whichever of two imports knows the other's declarations. If
// neither does, only the schema itself knows both, and that is nil.
func ownerOfBoth(a, b *Import) *Import {
	switch {
	case a == nil || b == nil:
		return nil
	case a == b || a.uses[b]:
		return a
	case b.uses[a]:
		return b
	}
	return nil
}

// settleOwners decides whose code has each type. An extended type is no longer the one
// that its own file's code has, so it is generated again by the file that extends it. So
// is each type that holds it, and each that holds one of those.
func (l *loader) settleOwners() {
	holders := map[*Decl][]*Decl{}
	var unsettled []*Decl
	holds := func(holder *Decl, t *Type) {
		for _, held := range t.declarations() {
			holders[held] = append(holders[held], holder)
			unsettled = append(unsettled, held)
		}
	}
	holdsFields := func(holder *Decl, fields []*Field) {
		for _, f := range fields {
			holds(holder, f.Type)
		}
	}
	s := l.schema
	for _, m := range s.Messages {
		holds(&m.Decl, m.Type)
		if m.Type.Kind == KindMessages {
			m.Import = nil // it holds this schema's own messages too
		}
	}
	for _, a := range s.Aliases {
		holds(&a.Decl, a.Type)
	}
	for _, list := range s.Lists {
		holdsFields(&list.Decl, list.Fields)
	}
	for _, p := range s.Packed {
		holdsFields(&p.Decl, p.Fields)
	}
	for _, k := range s.Kinds {
		holdsFields(&k.Decl, k.Fields)
	}
	settled := map[*Decl]bool{}
	for i := 0; i < len(unsettled); i++ {
		held := unsettled[i]
		if settled[held] {
			continue
		}
		settled[held] = true
		for _, holder := range holders[held] {
			if owner := ownerOfBoth(holder.Import, held.Import); owner != holder.Import {
				holder.Import = owner
				settled[holder] = false
				unsettled = append(unsettled, holder)
			}
		}
	}
	for _, c := range s.Calls {
		c.Import = ownerOfBoth(c.Request.Import, c.Reply.Import)
	}
}

// declarations returns the declared types that t names.
func (t *Type) declarations() (found []*Decl) {
	if t.Enum != nil {
		found = append(found, &t.Enum.Decl)
	}
	if t.List != nil {
		found = append(found, &t.List.Decl)
	}
	if t.Packed != nil {
		found = append(found, &t.Packed.Decl)
	}
	if t.Key != nil {
		found = append(found, t.Key.declarations()...)
	}
	if t.Elem != nil {
		found = append(found, t.Elem.declarations()...)
	}
	return found
}
