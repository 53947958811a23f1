package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The chart is a card with a background of its own, since a page's theme need
// not be the browser's.
const chartStyle = `
text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 20px; font-weight: 600 } .heading { font-weight: 600 }
.note { font-size: 12px; fill: #59636e } .value { font-size: 12px; font-weight: 600 }
.card { fill: #ffffff; stroke: #d1d9e0 } .stripe { fill: #f6f8fa } .axis { fill: #818b98 }
.better { fill: #1f7fd1 } .worse { fill: #e0700f } .inside { fill: #ffffff }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .note { fill: #9198a1 }
  .card { fill: #0d1117; stroke: #3d444d } .stripe { fill: #151b23 } .axis { fill: #656c76 }
  .better { fill: #58a6ff } .worse { fill: #f0943c } .inside { fill: #0d1117 }
}`

// The chart's measures, in pixels.
const (
	chartWidth = 880
	margin     = 28
	rowHeight  = 24
	barHeight  = 14
	doubling   = 34  // the length of a bar for twice or half the speed
	longestBar = 108 // a longer one ends in a point
)

// chart draws a full report as SVG.
func (r report) chart(platform string) string {
	c := &canvas{y: 44}
	c.text(margin, "title", "start", "duskmsg beside the fastest peer in each case")
	c.y += 22
	c.text(margin, "note", "start", "The peer’s time over ours, on a log scale: 2× is twice as fast. Medians of interleaved rounds in one run; "+platform+".")
	c.y += 24
	c.key(margin, "better", "faster, or smaller")
	c.key(margin+140, "worse", "slower, or larger")
	r.drawStreams(c)
	r.drawGenerated(c)
	r.drawOthers(c)
	c.y += 34
	c.text(margin, "note", "start", "Peers: msgp, vtprotobuf and benc; without generated code, msgp, fxamacker/cbor, google.golang.org/protobuf, bsoncore and protoscope.")
	c.y += 18
	c.text(margin, "note", "start", "duskmsg always checks its strings. msgp, vtprotobuf and benc don’t, except in the chat rows, where they call utf8.Valid.")
	c.y += 18
	c.text(margin, "note", "start", "On a stream the peers use length-prefixed frames. A live heap is 20 MB of pointers, with the collector running.")
	height := c.y + margin - 4
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%g" viewBox="0 0 %[1]d %[2]g" role="img">
<title>The speed and size of duskmsg beside other Go libraries</title>
<style>%s
</style>
<rect class="card" x="0.5" y="0.5" width="%d" height="%g" rx="10"/>
%s</svg>
`, chartWidth, height, chartStyle, chartWidth-1, height-1, &c.body)
}

// The axes of the chart's three columns.
const (
	leftAxis   = 316
	middleAxis = 534
	rightAxis  = 752
)

func (r report) drawStreams(c *canvas) {
	c.y += 38
	c.text(margin, "heading", "start", "A typed value, on a stream")
	c.text(leftAxis, "heading", "middle", "send")
	c.text(middleAxis, "heading", "middle", "receive")
	c.text(rightAxis, "heading", "middle", "receive, with a live heap")
	c.y += 4
	for i, workload := range []string{"move", "login", "stats", "inventory"} {
		c.row(i)
		c.text(margin, "", "start", workload)
		c.bar(leftAxis, r.find("send/"+workload).ratio())
		c.bar(middleAxis, r.find("receive/"+workload).ratio())
		c.bar(rightAxis, r.find("receive-gc/"+workload).ratio())
	}
}

func (r report) drawGenerated(c *canvas) {
	const sizeText = chartWidth - margin
	c.y += 42
	c.text(margin, "heading", "start", "To and from bytes")
	c.text(leftAxis, "heading", "middle", "encode")
	c.text(middleAxis, "heading", "middle", "decode")
	c.text(sizeText, "heading", "end", "bytes: ours / smallest")
	c.y += 4
	for i, group := range [][]string{
		{"move", "move-packed"},
		{"login", "login-long", "login-accented"},
		{"stats", "stats-long", "stats-packed"},
		{"inventory"},
		{"map"},
		{"chat-ascii", "chat-cjk", "chat-emoji", "chat-nul"},
	} {
		for _, workload := range group {
			encode := r.find("encode/" + workload)
			ours := math.Round(encode.Ours.Wire)
			theirs := math.Round(encode.smallest().Wire)
			c.row(i)
			c.text(margin, "", "start", workload)
			c.bar(leftAxis, encode.ratio())
			c.bar(middleAxis, r.find("decode/"+workload).ratio())
			c.shape(rightAxis, theirs/ours)
			c.text(sizeText, "note", "end", grouped(ours)+" / "+grouped(theirs))
		}
	}
}

func (r report) drawOthers(c *canvas) {
	const rightLabel = 470
	c.y += 42
	c.text(margin, "heading", "start", "Without generated code, on stats")
	c.text(rightLabel, "heading", "start", "Decoding off the happy path")
	c.y += 4
	for i, line := range [][2]struct {
		label string
		result
	}{
		{{"read 3 fields", r.find("read3/stats")}, {"stats out of order", r.find("shuffled/stats")}},
		{{"visit every field", r.find("visit/stats")}, {"stats with unknown fields", r.find("unknown/stats")}},
		{{"write with a Builder", r.find("builder/stats")}, {"inventory, into new memory", r.find("cold/inventory")}},
		{{"Marshal", r.find("marshal/stats")}, {"map, into new memory", r.find("cold/map")}},
		{{"UnmarshalBytes", r.find("unmarshal-bytes/stats")}, {"map, without assembly", named("decode/map", r.purego)}},
		{{"dump to text", r.find("dump/stats")}, {"chat-cjk, without assembly", named("decode/chat-cjk", r.purego)}},
	} {
		c.row(i)
		c.text(margin, "", "start", line[0].label)
		c.bar(leftAxis, line[0].ratio())
		c.text(rightLabel, "", "start", line[1].label)
		c.bar(rightAxis, line[1].ratio())
	}
}

// A canvas draws from the top down. Its y is the baseline of the current line.
type canvas struct {
	body strings.Builder
	y    float64
}

func (c *canvas) text(x float64, class, anchor, s string) {
	fmt.Fprintf(&c.body, "<text x=\"%.1f\" y=\"%g\" class=%q text-anchor=%q>%s</text>\n", x, c.y, class, anchor, html.EscapeString(s))
}

// box is centred on the current line.
func (c *canvas) box(x, width, height float64, class string) {
	fmt.Fprintf(&c.body, "<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" class=%q/>\n", x, c.middle()-height/2, width, height, class)
}

func (c *canvas) middle() float64 { return c.y - 4 }

func (c *canvas) key(x float64, class, meaning string) {
	c.box(x, 12, 12, class)
	c.text(x+18, "note", "start", meaning)
}

// row starts a line, and shades it if it is in an even group.
func (c *canvas) row(group int) {
	c.y += rowHeight
	if group%2 == 0 {
		c.box(margin-10, chartWidth-2*(margin-10), rowHeight, "stripe")
	}
}

// bar draws a ratio with its figure: past the end of a bar that points right,
// across the axis from one that points left, and inside one that is cut short.
func (c *canvas) bar(axis, ratio float64) {
	length := c.shape(axis, ratio)
	label := ratioText(ratio) + "×"
	if length > longestBar-30 {
		c.text(axis+length-8, "value inside", "end", label)
		return
	}
	c.text(axis+max(length, 0)+6, "value", "start", label)
}

// shape draws a ratio from its axis, and returns its length to the right.
func (c *canvas) shape(axis, ratio float64) float64 {
	length := doubling * math.Log2(ratio)
	point := 0.0
	class := "better"
	if math.Abs(length) > longestBar {
		length, point = math.Copysign(longestBar, length), math.Copysign(barHeight/2, length)
	}
	if ratio < 1 {
		class = "worse"
	}
	fmt.Fprintf(&c.body, "<path d=\"M%g %gh%.1fl%g %dl%g %[5]dH%[1]gz\" class=%[7]q/>\n", axis, c.middle()-barHeight/2, length, point, barHeight/2, -point, class)
	c.box(axis-0.5, 1, rowHeight, "axis")
	return length
}
