package schema

import "slices"

// questionEnums has the enum that names the questions in each of session's messages.
var questionEnums = map[string]string{"auth": "LoginQuestion", "query": "PlayQuestion"}

// nameQuestions lets a game name a session's questions and their answers, which are the
// indexes of lists that it doesn't declare. It does so by declaring one of questionEnums.
// If session.dusk declared them, a schema that has such a name already would be refused.
func (s *Schema) nameQuestions() {
	for _, m := range s.Messages {
		i := slices.IndexFunc(s.Enums, func(e *Enum) bool { return e.Name == questionEnums[m.Name] && e.Base == KindUbyte })
		if i < 0 || m.Pos.File != sessionFile {
			continue
		}
		fields := []*Field{m}
		if m.Type.List != nil {
			fields = m.Type.List.Fields
		}
		for _, f := range fields {
			if f.Type.Kind == KindIndexed && f.Pos.File == sessionFile {
				f.Type.Enum = s.Enums[i]
			}
		}
	}
}
