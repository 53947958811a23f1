package csharp

import (
	"regexp"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/internal/gen/model"
)

// What a schema declares starts with a capital, so it is no keyword, and no variable of the
// generator's. It has no underscore either, so one is added to a name that C# or the generated
// code needs for itself. All else is reached through an alias and ::, which no name can hide.

var (
	ownClasses     = []string{"Calls", "Codec", "Constants", "Kinds", "Messages", "Names", "Schema"}
	unknownMembers = []string{"UnknownBits", "UnknownFields"}
	objectMembers  = []string{"Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString"}
)

// avoiding returns a name in PascalCase, with an underscore if it is among those that are taken.
func avoiding(name string, taken ...string) string {
	name = model.PascalCase(name)
	return name + textIf(slices.Contains(taken, name), "_")
}

func typeName(name string) string {
	return avoiding(name, slices.Concat(ownClasses, unknownMembers)...)
}

// memberName returns the name of a member of a class, which can't be that of the class.
func memberName(class, name string, taken ...string) string {
	name = avoiding(name, slices.Concat(objectMembers, taken)...)
	return name + textIf(name == class, "_")
}

func propertyName(s *model.Struct, f *model.Field) string {
	return memberName(typeName(s.Name), f.Name, unknownMembers...)
}

// messageName returns Chat, or AuthFromClient where the directions differ.
func messageName(m *model.Message) string {
	return memberName("Messages", m.Name+textIf(m.Split, "_from_"+m.From.String()))
}

var namespacePattern = regexp.MustCompile(`^[A-Za-z]\w*(\.[A-Za-z]\w*)*$`)

// IsNamespace reports whether [Files] takes this as a namespace.
func IsNamespace(name string) bool { return namespacePattern.MatchString(name) }

// namespaceName returns the namespace that was asked for, with a capital to each part so that it
// is no keyword, or else the protocol's.
func namespaceName(p *model.Protocol, asked string) string {
	if asked == "" {
		return avoiding(p.Name, "DuskMsg", "System")
	}
	parts := strings.Split(asked, ".")
	for i, part := range parts {
		parts[i] = strings.ToUpper(part[:1]) + part[1:]
	}
	return strings.Join(parts, ".")
}
