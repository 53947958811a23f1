package describe

import (
	"encoding/json"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

type field struct {
	declaration
	Type     *typ            `json:"type"`
	Optional bool            `json:"optional,omitzero"`
	Default  json.RawMessage `json:"default,omitzero"`
	Secret   bool            `json:"secret,omitzero"`
}

func newField(f *schema.Field) field {
	described := field{declaration: newDeclaration(f.Decl), Type: newType(f.Type), Optional: f.Optional, Secret: f.Secret}
	if f.Default != nil {
		described.Default = value(f.Type.Kind, *f.Default)
	}
	return described
}

func newPackedField(f *schema.Field) field {
	described := newField(f)
	described.Type = newPackedType(f.Type)
	return described
}

type numberedField struct {
	field
	Number int    `json:"number"`
	Symbol string `json:"symbol"`
	Oneof  string `json:"oneof,omitzero"`
}

func newNumberedField(f *schema.Field) numberedField {
	return numberedField{newField(f), int(f.Number), f.Symbol, f.Oneof}
}

type kindField struct {
	field
	Read        string  `json:"read"`
	Write       string  `json:"write"`
	Interpolate string  `json:"interpolate,omitzero"`
	Threshold   float64 `json:"threshold,omitzero"`
}

var interpolations = map[schema.Interpolation]string{schema.Linear: "linear", schema.Angular: "angle"}

func newKindField(f *schema.Field) kindField {
	read := schema.ByAnyone
	if f.Private {
		read = schema.ByOwner
	}
	return kindField{newPackedField(f), read.String(), f.Write.String(), interpolations[f.Interpolation], f.Threshold}
}

type message struct {
	numberedField
	From       string  `json:"from"`
	Unreliable bool    `json:"unreliable,omitzero"`
	Channel    uint8   `json:"channel,omitzero"`
	Priority   string  `json:"priority,omitzero"`
	Rate       float64 `json:"rate,omitzero"`
	Burst      int     `json:"burst,omitzero"`
}

var priorities = map[int8]string{-1: "bulk", 1: "urgent"}

func newMessage(m *schema.Field) message {
	return message{newNumberedField(m), m.From.String(), m.Unreliable, m.Channel, priorities[m.Priority], m.Rate, m.Burst}
}
