package terminal

import (
	"fmt"
	"strconv"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/netcode/session"
)

// A form puts questions to the player: those of a login, or of a query.
type form struct {
	fields []field
	focus  int
}

// A field is a choice if its question has options, and otherwise text.
type field struct {
	session.Question
	choice int
	text   textinput.Model
}

type outcome int

const (
	editing outcome = iota
	submitted
	declined
)

// newForm takes at least one question.
func newForm(questions []session.Question) *form {
	f := &form{}
	for _, q := range questions {
		text := newTextInput()
		text.CharLimit = 1000
		if q.Hidden {
			text.EchoMode = textinput.EchoPassword
		}
		f.fields = append(f.fields, field{Question: q, text: text})
	}
	f.moveFocus(0)
	return f
}

func newTextInput() textinput.Model {
	text := textinput.New()
	text.SetStyles(textinput.Styles{Focused: textinput.StyleState{Prompt: amber}, Blurred: textinput.StyleState{Prompt: dim}})
	text.Focus()
	return text
}

func (f *form) moveFocus(by int) {
	f.focus = (f.focus + by + len(f.fields)) % len(f.fields)
	for i := range f.fields {
		f.fields[i].text.Blur()
	}
	f.fields[f.focus].text.Focus()
}

func (f *form) update(msg tea.Msg) outcome {
	var key string
	if press, ok := msg.(tea.KeyPressMsg); ok {
		key = press.String()
	}
	field := &f.fields[f.focus]
	options := len(field.Options)
	switch {
	case key == "esc":
		return declined
	case key == "enter" && f.focus == len(f.fields)-1:
		return submitted
	case key == "enter", key == "tab", key == "down" && options == 0:
		f.moveFocus(1)
	case key == "shift+tab", key == "up" && options == 0:
		f.moveFocus(-1)
	case options == 0:
		field.text, _ = field.text.Update(msg)
	case key == "up":
		field.choice = max(field.choice-1, 0)
	case key == "down":
		field.choice = min(field.choice+1, options-1)
	default:
		if n, err := strconv.Atoi(key); err == nil && 1 <= n && n <= options {
			field.choice = n - 1
		}
	}
	return editing
}

func (f *form) answers() session.Answers {
	answers := session.Answers{}
	for _, field := range f.fields {
		answers[field.Name] = field.text.Value()
		if len(field.Options) > 0 {
			answers[field.Name] = field.Options[field.choice]
		}
	}
	return answers
}

// draw returns at most height lines, scrolled so that the cursor is among them.
func (f *form) draw(width, height int) (lines []string) {
	cursor := 0
	for i := range f.fields {
		field := &f.fields[i]
		style := plain
		if i == f.focus {
			style = amber
		}
		lines = append(lines, wrap(bold, dialect.Visible(field.Prompt), width)...)
		if i == f.focus {
			cursor = len(lines) + field.choice
		}
		if len(field.Options) == 0 {
			lines = append(lines, drawTextInput(&field.text, width))
		}
		for n, option := range field.Options {
			line := fmt.Sprintf("%d. %s", n+1, dialect.Visible(option))
			if n == field.choice {
				lines = append(lines, style.Render("● "+line))
			} else {
				lines = append(lines, "○ "+line)
			}
		}
	}
	top := max(cursor+1-height, 0)
	return lines[top:min(top+height, len(lines))]
}

func drawTextInput(text *textinput.Model, width int) string {
	text.SetWidth(max(width-len(text.Prompt)-1, 1))
	return text.View()
}
