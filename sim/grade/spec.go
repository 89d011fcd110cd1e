package grade

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
	"github.com/pipescope/pipescope/sim/assemble"
	"github.com/pipescope/pipescope/sim/execute"
)

// Format is the newest version of the grading file. Every older one stays readable.
const Format = 1

// Spec is a grading file. Its paths are ready to open.
type Spec struct {
	Cases []Case

	path     string
	data     []byte
	dialect  string
	endian   string
	cpu      string
	settings []string
	timed    bool     // it names or changes the machine, so every case's cycles are counted
	harness  []string // linked with each submission
	includes []string // that a submission may include
	sources  []string // the files of a folder that are assembled; nil for all
	library  *bool    // nil leaves it to the dialect that the teacher names
	archs    []*isa.Arch
}

// Case is one run of a submission, and what is checked of it.
type Case struct {
	Name   string
	Points float64

	hint      string
	stdin     string
	call      string // the function; empty for the whole program
	arguments []value
	words     []string // the arguments of the whole program
	before    []binding

	output          *string
	match           string
	status          *int
	returns         *value
	after           []binding
	tolerance       float64
	convention      *bool // nil leaves it on only for a call
	maxCycles       int64
	maxInstructions int64
	maxSteps        int64
}

// binding is a value in a register, in memory, in a file, or where an argument points.
type binding struct {
	place  place
	name   string // as written
	label  string // of memory, unless it is only an offset; a file's path
	offset uint64 // from the label; of an argument, its index
	value  value
}

type place uint8

const (
	inRegister place = iota
	inMemory
	inArgument
	inFile
)

func (c *Case) checksConvention() bool {
	return c.convention == nil && c.call != "" || c.convention != nil && *c.convention
}

// ReadSpec reads a grading file. A fault in it is a *syntax.Error. A dialect, if one is given, takes
// the place of the file's.
func ReadSpec(path, dialect string) (*Spec, error) {
	if _, err := assemble.DialectSyntaxes(dialect); dialect != "" && err != nil {
		return nil, err
	}
	data, err := syntax.ReadFile(path, MaxSpecBytes)
	if err != nil {
		return nil, err
	}
	return parseSpec(path, data, dialect)
}

// specReader turns a document into a Spec.
type specReader struct {
	*document
	spec *Spec
}

// keys says how to read each key of a table.
type keys map[string]func(*node)

func parseSpec(path string, data []byte, dialect string) (*Spec, error) {
	s := &Spec{path: path, data: data, dialect: dialect, cpu: "five-stage", archs: machines.ClassroomArchs()}
	r := specReader{parseTOML(path, data), s}
	r.checkFormat()
	defaults := Case{Points: 1, match: "lines", tolerance: 1e-6, maxSteps: DefaultSteps}
	top := r.fileKeys()
	maps.Copy(top, r.sharedKeys(&defaults))
	for _, n := range r.root.items {
		r.readKey(n, top, r.caseKeys(&defaults), "belongs under a [[case]]")
	}
	if r.err == nil {
		r.checkMachine()
	}
	cases := cmp.Or(r.root.get("case"), r.root)
	if cases.kind != unstable.Array || len(cases.items) == 0 {
		r.fail(cases, "a grading file needs at least one [[case]]", "start each with [[case]], in double brackets")
	} else if len(cases.items) > MaxCases {
		r.fail(cases, fmt.Sprintf("there are more than the limit of %d cases", MaxCases), "")
	}
	for i := 0; r.err == nil && i < len(cases.items); i++ {
		s.Cases = append(s.Cases, r.readCase(cases.items[i], defaults))
	}
	if r.err != nil {
		return nil, r.err
	}
	return s, nil
}

// checkFormat comes before any other key is read, since a newer format may have more.
func (r specReader) checkFormat() {
	if n := r.root.get("format"); n == nil {
		r.fail(r.root, "a grading file starts with its format", fmt.Sprintf("write format = %d on the first line", Format))
	} else if version := r.integer(n, 1, math.MaxInt32); version > Format {
		r.fail(n, fmt.Sprintf("this grading file is in format %d", version), fmt.Sprintf("this pipescope reads formats up to %d; a newer one is needed", Format))
	}
}

// readKey says that a key is misplaced if it is one of the others.
func (r specReader) readKey(n *node, known, others keys, misplaced string) {
	switch {
	case known[n.key] != nil:
		known[n.key](n)
	case others[n.key] != nil:
		r.fail(n, n.key+" "+misplaced, "")
	default:
		all := "the keys here are " + strings.Join(slices.Sorted(maps.Keys(known)), ", ")
		r.fail(n, "unknown key "+n.key, cmp.Or(syntax.Suggest(n.key, maps.Keys(known)), all))
	}
}

func (r specReader) fileKeys() keys {
	s := r.spec
	return keys{
		"format": func(*node) {},
		"case":   func(*node) {},
		"dialect": func(n *node) {
			key := strings.ToLower(r.text(n))
			_, err := assemble.DialectSyntaxes(key)
			r.check(n, err)
			s.dialect = cmp.Or(s.dialect, key)
		},
		"cpu": func(n *node) {
			if s.cpu, s.timed = r.text(n), true; machines.IsFile(s.cpu) {
				s.cpu = r.beside(s.cpu)
			}
		},
		"endian": func(n *node) {
			s.endian = r.text(n)
			r.expect(n, s.endian == "little" || s.endian == "big", "little or big")
		},
		"set":     func(n *node) { s.settings, s.timed = r.texts(n), true },
		"harness": func(n *node) { s.harness = r.files(n) },
		"include": func(n *node) { s.includes = r.files(n) },
		"library": func(n *node) { s.library = new(r.boolean(n)) },
		"sources": func(n *node) {
			s.sources = r.texts(n)
			r.expect(n, s.sources != nil && !slices.ContainsFunc(s.sources, func(name string) bool { return !filepath.IsLocal(name) }), "the names of files within a submission's folder")
		},
	}
}

// beside returns the path of a file that the grading file names.
func (r specReader) beside(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(r.name), name)
}

func (r specReader) files(n *node) (paths []string) {
	for _, name := range r.texts(n) {
		_, err := syntax.ReadFile(r.beside(name), MaxSourceBytes)
		r.check(n, err)
		paths = append(paths, r.beside(name))
	}
	return paths
}

func (r specReader) checkMachine() {
	s, cpu, set := r.spec, cmp.Or(r.root.get("cpu"), r.root), r.root.get("set")
	if syntaxes, err := assemble.DialectSyntaxes(s.dialect); err == nil {
		s.archs = slices.DeleteFunc(s.archs, func(a *isa.Arch) bool { return !slices.Contains(syntaxes, a.Syntaxes[0]) })
	}
	m, err := machines.Load(s.cpu, false, s.archs...)
	if r.check(cpu, err); err == nil && set != nil {
		m, err = m.With(s.settings...)
		r.check(set, err)
	}
	if err != nil {
		return
	}
	if s.archs = slices.DeleteFunc(s.archs, func(a *isa.Arch) bool { return !slices.Contains(m.Archs, a) }); len(s.archs) == 0 {
		r.fail(cpu, m.Name+" does not run "+cmp.Or(s.dialect, "RISC-V or MIPS")+" programs", "")
	}
	if len(m.Lines) > 0 {
		r.fail(cmp.Or(set, cpu), "a setting of one line cannot apply to every submission", "")
	}
}

// sharedKeys are those of a case that may also stand above all the cases, as their default.
func (r specReader) sharedKeys(c *Case) keys {
	amount := func(into *float64) func(*node) {
		return func(n *node) {
			*into = r.real(n)
			r.expect(n, *into >= 0 && *into <= 1e6, "a number from 0 to 1000000")
		}
	}
	return keys{
		"points":           amount(&c.Points),
		"tolerance":        amount(&c.tolerance),
		"call":             func(n *node) { c.call = r.text(n) },
		"convention":       func(n *node) { c.convention = new(r.boolean(n)) },
		"max_cycles":       func(n *node) { c.maxCycles = r.integer(n, 1, execute.MaxSteps) },
		"max_instructions": func(n *node) { c.maxInstructions = r.integer(n, 1, execute.MaxSteps) },
		"max_steps":        func(n *node) { c.maxSteps = r.integer(n, 1, execute.MaxSteps) },
		"match": func(n *node) {
			c.match = r.text(n)
			r.expect(n, slices.Contains(matches, c.match), "one of "+strings.Join(matches, ", "))
		},
	}
}

func (r specReader) caseKeys(c *Case) keys {
	own := keys{
		"name":        func(n *node) { c.Name = syntax.Printable(r.text(n)) },
		"hint":        func(n *node) { c.hint = r.text(n) },
		"stdin":       func(n *node) { c.stdin = r.text(n) },
		"output":      func(n *node) { c.output = new(r.text(n)) },
		"exit_status": func(n *node) { c.status = new(int(r.integer(n, 0, 255))) },
		"returns":     func(n *node) { c.returns = new(r.expected(n)) },
		"before":      func(n *node) { c.before = r.bindings(n, r.value) },
		"after":       func(n *node) { c.after = r.bindings(n, r.expected) },
		"arguments": func(n *node) {
			r.expect(n, n.kind == unstable.Array, "a list, as in [3, 4]")
			for _, item := range n.items {
				c.arguments = append(c.arguments, r.value(item))
			}
		},
	}
	maps.Copy(own, r.sharedKeys(c))
	return own
}

func (r specReader) readCase(table *node, c Case) Case {
	c.Name = fmt.Sprint("case ", len(r.spec.Cases)+1)
	known, others := r.caseKeys(&c), r.fileKeys()
	for _, n := range r.table(table) {
		r.readKey(n, known, others, "belongs above the first [[case]]")
	}
	at := func(key string) *node { return cmp.Or(table.get(key), table) }
	switch {
	case slices.ContainsFunc(r.spec.Cases, func(other Case) bool { return other.Name == c.Name }):
		r.fail(at("name"), fmt.Sprintf("another case is called %q", c.Name), "")
	case c.call == "" && c.returns != nil:
		r.fail(at("returns"), "this case calls no function", `name one, as in call = "sum"`)
	case c.call == "" && slices.ContainsFunc(c.arguments, func(v value) bool { return v.kind != text }):
		r.fail(at("arguments"), "this case calls no function, and a program's arguments are text", `name one, as in call = "sum", or put them in quotes`)
	case c.returns != nil && c.status != nil:
		r.fail(at("exit_status"), "a function cannot both return a value and exit", "")
	case c.output == nil && c.status == nil && c.returns == nil && c.after == nil && c.maxCycles+c.maxInstructions == 0 && (c.convention == nil || !*c.convention):
		r.fail(table, "this case checks nothing", "give it output, returns, after, exit_status, convention, max_cycles or max_instructions")
	case c.output != nil:
		r.checkPattern(at("output"), c.match, *c.output)
	}
	if c.call == "" {
		for _, v := range c.arguments {
			c.words = append(c.words, v.asText())
		}
		c.arguments = nil
	}
	for _, b := range c.after {
		if b.place == inFile && b.value.kind == text {
			r.checkPattern(at("after"), c.match, b.value.content())
		}
		if b.place == inArgument && (b.offset >= uint64(len(c.arguments)) || !c.arguments[b.offset].inMemory) {
			r.fail(at("after"), "argument "+b.name+" is not a list, text or space, so the function cannot change it", "arguments are counted from 1")
		}
	}
	// A program must be let run as far as its bounds allow.
	c.maxSteps = max(c.maxSteps, min(2*max(c.maxInstructions, c.maxCycles), execute.MaxSteps))
	return c
}

func (r specReader) checkPattern(n *node, match, text string) {
	if match == "pattern" {
		_, err := regexp.Compile(text)
		r.check(n, err)
	}
}

// bindings reads before or after.
func (r specReader) bindings(table *node, read func(*node) value) (list []binding) {
	each := func(where place, locate func(*node, *binding)) func(*node) {
		return func(group *node) {
			for _, n := range r.table(group) {
				if where == inFile && n.kind == unstable.Table && n.get("byte") == nil {
					r.fail(n, n.key+" is not a whole file's name", `put a name with a dot in quotes, as in files."in.txt"`)
				}
				b := binding{place: where, name: syntax.Printable(n.key), value: read(n)}
				locate(n, &b)
				list = append(list, b)
			}
		}
	}
	known := keys{"registers": each(inRegister, r.checkRegister), "memory": each(inMemory, r.locate), "files": each(inFile, r.checkFile)}
	if table.key == "after" {
		known["arguments"] = each(inArgument, func(n *node, b *binding) {
			number, _ := strconv.ParseUint(n.key, 10, 16)
			b.offset = number - 1
		})
	}
	for _, n := range r.table(table) {
		r.readKey(n, known, nil, "")
	}
	return list
}

func (r specReader) checkRegister(n *node, b *binding) {
	for _, arch := range r.spec.archs {
		if reg, ok := registerNamed(arch, n.key); ok {
			r.expect(n, b.value.suits(reg), "a whole number or an address if it is an integer register, and a number with a point if not")
			return
		}
	}
	r.fail(n, "there is no register "+n.key, "")
}

func (r specReader) checkFile(n *node, b *binding) {
	if b.label = filepath.Clean(n.key); !filepath.IsLocal(n.key) {
		r.fail(n, n.key+" lies outside the program's folder", "")
	}
	r.expect(n, b.value.size == 1 && b.value.inMemory, "text, or a list as in { byte = [1, 2] }")
}

// locate reads a place in memory: label, label+8 or 0x10010000.
func (r specReader) locate(n *node, b *binding) {
	label, offset, added := strings.Cut(strings.ReplaceAll(n.key, " ", ""), "+")
	if !added && strings.IndexAny(label, "0123456789") == 0 {
		label, offset = "", label
	}
	var err error
	if b.label = label; added || label == "" {
		b.offset, err = strconv.ParseUint(offset, 0, 64)
	}
	if err != nil {
		r.fail(n, n.key+" is not a place in memory", `write a label, an address, or both as in "table+8"`)
	}
}

// registerNamed takes any of a register's names, with or without MIPS's $. It refuses the zero register.
func registerNamed(arch *isa.Arch, name string) (assemble.Reg, bool) {
	forms := arch.Open()
	register := forms.Registers[forms.Names[strings.ToLower(strings.TrimPrefix(name, "$"))]]
	if len(register.Units) == 0 || register.Constant || register.Class == isa.VectorRegs || register.Units[0] > isa.RegUnit(assemble.HiReg)+1 {
		return 0, false
	}
	return assemble.Reg(register.Units[0]), true
}
