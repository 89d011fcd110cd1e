package grade

// go-toml's decoder forgets where each value stood, and an error has to point at it. So this makes
// a tree of what its parser gives.

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/pipescope/pipescope/parse/syntax"
)

// node is a value in a TOML file.
type node struct {
	kind   unstable.Kind // Table and Array stand for both ways of writing each
	key    string
	offset int     // of its key, or of that of the list that holds it
	text   string  // of a string, a number or a boolean
	items  []*node // of a table or an array, as written
}

func (n *node) get(key string) *node {
	if i := slices.IndexFunc(n.items, func(item *node) bool { return item.key == key }); i >= 0 {
		return n.items[i]
	}
	return nil
}

// document is a TOML file, and the first fault that was found in it. After a fault, its methods
// give zero values.
type document struct {
	name string
	data []byte
	root *node
	err  error
}

func parseTOML(name string, data []byte) *document {
	text, err := syntax.Decode(data)
	// A string of several lines must not depend on the editor that saved it.
	d := &document{name: name, data: []byte(strings.ReplaceAll(text, "\r\n", "\n")), root: &node{kind: unstable.Table}, err: err}
	var parser unstable.Parser
	table := d.root
	for parser.Reset(d.data); d.err == nil && parser.NextExpression(); {
		switch expression := parser.Expression(); expression.Kind {
		case unstable.KeyValue:
			d.fill(d.define(table, expression), expression.Value())
		case unstable.Table:
			table = d.define(d.root, expression)
		case unstable.ArrayTable:
			list := d.define(d.root, expression)
			table = &node{kind: unstable.Table, key: list.key, offset: list.offset}
			list.kind, list.items = unstable.Array, append(list.items, table)
		}
	}
	if fault, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		at, hint := &node{offset: int(parser.Range(fault.Highlight).Offset)}, ""
		if bytes.HasPrefix(d.data[at.offset:], []byte("“")) || bytes.HasPrefix(d.data[at.offset:], []byte("‘")) {
			hint = `write plain quotes, as in "42"`
		}
		d.fail(at, fault.Message, hint)
	}
	return d
}

// define adds the node that a dotted key names, and the tables that lead to it.
func (d *document) define(table *node, expression *unstable.Node) *node {
	for parts := expression.Key(); parts.Next(); {
		part := &node{kind: unstable.Table, key: string(parts.Node().Data), offset: int(parts.Node().Raw.Offset)}
		old := table.get(part.key)
		switch {
		case old == nil:
			table.items, table = append(table.items, part), part
		case parts.IsLast() && expression.Kind == unstable.ArrayTable && old.kind == unstable.Array:
			old.offset, table = part.offset, old
		case !parts.IsLast() && old.kind == unstable.Table:
			table = old
		case !parts.IsLast() && expression.Kind != unstable.KeyValue && old.kind == unstable.Array && len(old.items) > 0:
			table = old.items[len(old.items)-1]
		default:
			d.fail(part, part.key+" is given twice", "")
			return part
		}
	}
	return table
}

func (d *document) fill(n *node, value *unstable.Node) {
	n.kind = value.Kind
	switch items := value.Children(); value.Kind {
	case unstable.InlineTable:
		for n.kind = unstable.Table; items.Next(); {
			d.fill(d.define(n, items.Node()), items.Node().Value())
		}
	case unstable.Array:
		for items.Next() {
			item := &node{key: n.key, offset: n.offset}
			d.fill(item, items.Node())
			n.items = append(n.items, item)
		}
	default:
		n.text = string(value.Data)
	}
}

func (d *document) fail(n *node, message, hint string) {
	if d.err == nil {
		before := d.data[:n.offset]
		source := syntax.File{Name: d.name, Lines: strings.Split(string(d.data), "\n")}
		d.err = source.ErrorAt(1+bytes.Count(before, []byte("\n")), n.offset-bytes.LastIndexByte(before, '\n'), &syntax.SpanError{Message: message, Hint: hint})
	}
}

// check places an error, if there is one, at a node.
func (d *document) check(n *node, err error) {
	if _, placed := errors.AsType[*syntax.Error](err); placed && d.err == nil {
		d.err = err
	} else if err != nil {
		message, hint := syntax.SplitHint(err)
		d.fail(n, message, hint)
	}
}

func (d *document) expect(n *node, ok bool, what string) bool {
	if !ok {
		d.fail(n, n.key+" takes "+what, "")
	}
	return ok
}

func (d *document) text(n *node) string {
	d.expect(n, n.kind == unstable.String, "text in quotes")
	return n.text
}

// texts takes one string for a list of one.
func (d *document) texts(n *node) (texts []string) {
	if n.kind != unstable.Array {
		return []string{d.text(n)}
	}
	for _, item := range n.items {
		texts = append(texts, d.text(item))
	}
	return texts
}

func (d *document) boolean(n *node) bool {
	return d.expect(n, n.kind == unstable.Bool, "true or false") && n.text == "true"
}

func (d *document) integer(n *node, least, most int64) int64 {
	value, err := strconv.ParseInt(n.text, 0, 64) // TOML's 0x10 and 1_000 are Go's too
	d.expect(n, n.kind == unstable.Integer && err == nil && least <= value && value <= most, fmt.Sprintf("a whole number from %d to %d", least, most))
	return value
}

func (d *document) real(n *node) float64 {
	value, err := strconv.ParseFloat(strings.ReplaceAll(n.text, "_", ""), 64)
	d.expect(n, (n.kind == unstable.Float || n.kind == unstable.Integer) && err == nil, "a number")
	return value
}

func (d *document) table(n *node) []*node {
	if !d.expect(n, n.kind == unstable.Table, "a table, as in { name = value }") {
		return nil
	}
	return n.items
}
