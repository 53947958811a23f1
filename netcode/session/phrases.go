package session

import (
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/phrasebook"
	"github.com/duskmsg/duskmsg/netcode/phrase"
)

// Phrases is the feature under which a client is sent text by template. A client lists it
// among its Features, and a server has it with [ServerOptions.Phrases].
const Phrases = "phrases"

// sentPhrases is a server's book. It is zero if there is none.
type sentPhrases struct {
	book  *phrase.Book
	table dusk.Message // the field of a welcome
}

// offerPhrases has a server offer the phrases of book, unless that is nil.
func (srv *Server) offerPhrases(book *phrase.Book) {
	if book == nil {
		return
	}
	if !slices.Contains(srv.offer.features, Phrases) {
		srv.offer.features = append(srv.offer.features, Phrases)
	}
	srv.phrases = sentPhrases{book, dusk.Strings(netwire.FieldAuthPhrases, book.Templates()...)}
}

// needsPlainText reports whether m has a phrase that this session's client can't read.
func (s *Session) needsPlainText(m dusk.Message) bool {
	return s.server != nil && s.server.phrases.book != nil && !s.Has(Phrases) && phrasebook.Holds(m)
}

// receivedPhrases is the table that a client was sent. It is zero if there was none.
type receivedPhrases struct {
	original   phrasebook.Table
	translated phrasebook.Table // nil if the client has no translations
}

// parseTranslations checks each translation against the template that is its key.
func parseTranslations(translations map[string]string) (map[string]phrasebook.Template, error) {
	parsed := make(map[string]phrasebook.Template, len(translations))
	for text, translation := range translations {
		template, err := phrasebook.ParseTemplate(text)
		if err == nil {
			parsed[text], err = template.Translate(translation)
		}
		if err != nil {
			return nil, fmt.Errorf("session: ClientOptions.Translations: %w", err)
		}
	}
	return parsed, nil
}

// learnPhrases reads the table in a welcome.
func (c *clientLogin) learnPhrases(welcome dusk.Message) error {
	table, err := phrasebook.ReadTable(welcome)
	if err != nil {
		return fmt.Errorf("session: the reply to the login: %w", err)
	}
	c.inbox.phrases.original = table
	if len(c.translations) == 0 {
		return nil
	}
	translated := slices.Clone(table)
	for id, template := range table {
		if translation, ok := c.translations[template.Text]; ok {
			translated[id] = translation
		}
	}
	c.inbox.phrases.translated = translated
	return nil
}

// expandPhrases runs on a client's reader. It keeps to the server's words where a
// translation would make m invalid, as by passing a max.
func (s *Session) expandPhrases(m dusk.Message) dusk.Message {
	tables := &s.inbox.phrases
	if tables.translated != nil {
		translated := tables.translated.Expand(m)
		if translated.Err() == nil && s.validate(translated) == nil {
			return translated
		}
	}
	return tables.original.Expand(m)
}
