package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// printJSON prints a line for each case.
func (r report) printJSON(w io.Writer) error {
	type line struct {
		Case   string  `json:"case"`
		NS     float64 `json:"ns"`
		Peer   string  `json:"peer"`
		PeerNS float64 `json:"peer_ns"`
	}
	round := func(t timing) float64 { return math.Round(100*t.NS) / 100 }
	for _, r := range r.results {
		if err := json.NewEncoder(w).Encode(line{r.Name, round(r.Ours), r.Peers[0].Name, round(r.Peers[0])}); err != nil {
			return err
		}
	}
	return nil
}

// markdown returns each table that has a row.
func (r report) markdown() string {
	var tables strings.Builder
	for _, s := range r.sections {
		results := each(s.rows, func(row *row) result { return r.find(row.name) })
		tables.WriteString(speedTable(s.title, results).String())
	}
	return tables.String() + speedTable("Without assembly", r.purego).String() + r.sizeTable().String() + growthTable(r.growth).String()
}

func speedTable(title string, results []result) table {
	t := table{title: title, head: []string{"case", "ns:", "fastest peer", "its ns:", "ratio:", "allocations, ours / its:", "other peers", "not comparable"}}
	for _, r := range results {
		ratios := func(others []timing) string {
			return strings.Join(each(others, func(o *timing) string { return o.Name + " " + ratioText(r.against(*o)) }), ", ")
		}
		peer := []string{"", "", "", allocations(r.Ours), ""}
		if len(r.Peers) > 0 {
			best := r.Peers[0]
			peer = []string{best.Name, figure(best.NS), "**" + ratioText(r.ratio()) + "**", allocations(r.Ours) + " / " + allocations(best), ratios(r.Peers[1:])}
		}
		t.rows = append(t.rows, slices.Concat([]string{"`" + r.Name + "`", figure(r.Ours.NS)}, peer, []string{ratios(r.Beside)}))
	}
	return t
}

// sizeTable has the mean bytes of each workload that was encoded.
func (r report) sizeTable() table {
	peers := []string{"msgp-map", "msgp-tuple", "vtprotobuf", "benc"}
	t := table{title: "Size", head: []string{"workload", "dusk:", "dusk, packed:", "msgp-map:", "msgp-tuple:", "vtprotobuf:", "benc:", "dusk over the smallest peer:"}}
	for _, workload := range []string{"move", "login", "stats", "inventory", "map", "chat-ascii", "chat-cjk", "chat-emoji", "chat-nul"} {
		e := r.find("encode/" + workload)
		if e.Name == "" {
			continue
		}
		cells := []string{workload, grouped(e.Ours.Wire), ""}
		if packed := r.find(e.Name + "-packed"); packed.Name != "" {
			cells[2] = grouped(packed.Ours.Wire)
		}
		for _, name := range peers {
			i := slices.IndexFunc(e.Peers, func(t timing) bool { return strings.HasPrefix(t.Name, name) })
			cells = append(cells, grouped(e.Peers[i].Wire))
		}
		t.rows = append(t.rows, append(cells, fmt.Sprintf("%.2f", e.Ours.Wire/e.smallest().Wire)))
	}
	return t
}

func growthTable(steps []step) table {
	t := table{title: "Growth, for each byte on the wire", head: []string{
		"workload", "size", "bytes:", "encode, ns:", "decode, ns:", "`Parse`, ns:", "decode, bytes allocated:", "`Parse`, bytes allocated:"}}
	for _, s := range steps {
		perByte := func(v float64) string { return figure(v / s.encode.Wire) }
		t.rows = append(t.rows, []string{s.workload, s.size, grouped(s.encode.Wire),
			perByte(s.encode.NS), perByte(s.decode.NS), perByte(s.parse.NS), perByte(s.decode.Allocated), perByte(s.parse.Allocated)})
	}
	return t
}

// A table is Markdown that also lines up in a terminal. A heading that ends in
// a colon aligns its column to the right. A column with no content is left out.
type table struct {
	title string
	head  []string
	rows  [][]string
}

// widestPadding keeps a column of long lists from padding every line.
const widestPadding = 50

func (t table) String() string {
	if len(t.rows) == 0 {
		return ""
	}
	lines := make([]string, 2+len(t.rows))
	for column, head := range t.head {
		width := 0
		for _, row := range t.rows {
			width = max(width, utf8.RuneCountInString(row[column]))
		}
		if width == 0 {
			continue
		}
		head, right := strings.CutSuffix(head, ":")
		if width > widestPadding {
			width = 0
		}
		width = max(width, len(head))
		format, rule := "| %-*s ", "|"+strings.Repeat("-", width+2)
		if right {
			format, rule = "| %*s ", rule[:len(rule)-1]+":"
		}
		lines[0] += fmt.Sprintf(format, width, head)
		lines[1] += rule
		for i, row := range t.rows {
			lines[2+i] += fmt.Sprintf(format, width, row[column])
		}
	}
	return "### " + t.title + "\n\n" + strings.Join(lines, "|\n") + "|\n\n"
}

var english = message.NewPrinter(language.English)

// grouped returns a whole number, with commas.
func grouped(v float64) string { return english.Sprintf("%.0f", v) }

// figure keeps about as many digits as a run can repeat.
func figure(v float64) string {
	switch {
	case v >= 99.95 || v == 0:
		return grouped(v)
	case v >= 0.995:
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.2g", v)
}

// ratioText rounds down, so that no ratio reads as better than it is.
func ratioText(ratio float64) string {
	decimals := 2
	if ratio >= 10 {
		decimals = 0
	} else if ratio >= 1 {
		decimals = 1
	}
	scale := math.Pow10(decimals)
	return fmt.Sprintf("%.*f", decimals, math.Floor(ratio*scale+1e-9)/scale)
}

// allocations never reads as 0 for an entrant that allocates for many messages at once.
func allocations(t timing) string {
	if t.Allocs < 0.05 && t.Allocated >= 1 {
		return "<0.1"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", t.Allocs), ".0")
}
