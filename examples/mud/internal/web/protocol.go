package web

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/art"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A shape is what the page needs to print a message or a field by its symbols.
type shape struct {
	Symbol string              `json:"symbol,omitempty"`
	Secret bool                `json:"secret,omitempty"`
	Values map[int64]string    `json:"values,omitempty"` // of an enum
	Fields map[dusk.Name]shape `json:"fields,omitempty"`
	Each   *shape              `json:"each,omitempty"` // of a field that isn't in Fields
}

// protocolModule writes the schema's constants and shapes as JavaScript, so that the
// page repeats no number and can't fall out of step with the server.
func protocolModule() []byte {
	s := dialect.Schema()
	constants := map[string]int64{}
	sent, received := map[dusk.Name]shape{}, map[dusk.Name]shape{}
	for _, m := range s.Messages {
		if m.From != schema.FromServer {
			sent[m.Number] = shapeOfField(m, constants)
		}
		if m.From != schema.FromClient {
			received[m.Number] = shapeOfField(m, constants)
		}
	}
	for _, enum := range s.Enums {
		for _, v := range enum.Values {
			constants[v.Symbol] = v.Number
		}
	}

	// The fields of a batch are messages again.
	atomic := received[dialect.MSG_ATOMIC]
	maps.Copy(atomic.Fields, received)
	delete(atomic.Fields, dialect.MSG_ATOMIC)

	var module []byte
	for _, symbol := range slices.Sorted(maps.Keys(constants)) {
		module = export(module, symbol, constants[symbol])
	}
	module = export(module, "version", s.Version)
	module = export(module, "features", []string{dialect.FEATURE_ATOMIC})
	module = export(module, "stepEvery", dialect.STEP_EVERY.Milliseconds())
	module = export(module, "maxCommand", dialect.MAX_COMMAND)
	module = export(module, "tiles", art.Tiles)
	module = export(module, "images", art.Images)
	module = export(module, "sent", sent)
	return export(module, "received", received)
}

// shapeOfField also notes each symbol that it meets in constants.
func shapeOfField(f *schema.Field, constants map[string]int64) shape {
	constants[f.Symbol] = int64(f.Number)
	s := shapeOf(f.Type, constants)
	s.Symbol, s.Secret = f.Symbol, f.Secret
	return s
}

func shapeOf(t *schema.Type, constants map[string]int64) shape {
	s := shape{Values: map[int64]string{}, Fields: map[dusk.Name]shape{}}
	if t.List != nil {
		for _, f := range t.List.Fields {
			s.Fields[f.Number] = shapeOfField(f, constants)
		}
	}
	if t.Elem != nil {
		s.Each = new(shapeOf(t.Elem, constants))
	}
	if t.Enum != nil {
		for _, v := range t.Enum.Values {
			if t.Kind == schema.KindIndexed {
				s.Fields[dusk.Name(v.Number)] = shape{Symbol: v.Symbol}
			} else {
				s.Values[v.Number] = v.Symbol
			}
		}
	}
	return s
}

func export(module []byte, name string, value any) []byte {
	text, _ := json.Marshal(value) // every value here is plain data
	return fmt.Appendf(module, "export const %s = %s\n", name, text)
}
