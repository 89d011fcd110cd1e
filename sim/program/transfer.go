package program

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// Nowhere stands for no statement.
const Nowhere = -1

// Transfer is a statement that passes control on other than to the next.
type Transfer struct {
	at      int
	Flow    isa.Flow     // Halt for a call that never returns
	Target  *syntax.Expr // nil if it is indirect
	symbol  string       // the name beside the target, in a listing: f+0x10
	To      int          // the statement at the target, or Nowhere
	stops   bool         // it halts by itself
	Delayed bool
}

// transfer decodes a statement if its mnemonic may transfer control.
func (s *scanner) transfer(i int) (Transfer, bool) {
	statement := &s.p.File.Statements[i]
	mnemonic := grammar.Mnemonic(statement.Syntax, statement.Text)
	flow, known := s.flows[mnemonic]
	if !known {
		flow = s.p.ISA.FlowOf(mnemonic)
		s.flows[mnemonic] = flow
	}
	t := Transfer{at: i, To: Nowhere, symbol: statement.Symbol, Flow: flow}
	if !s.p.File.Listing && s.p.ISA.IsSystemCall(mnemonic) && s.exitsAt(i) {
		t.Flow, t.stops = isa.Halt, true
		return t, true
	}
	if t.Flow == isa.Next {
		return t, false
	}
	text := statement.Text
	cut := strings.LastIndexAny(text, " \t,") + 1
	if address, err := strconv.ParseUint(text[cut:], 0, 64); err == nil && s.p.File.Listing && s.isDirect(&t, statement.Syntax, text[:cut]) {
		t.Target = &syntax.Expr{Kind: syntax.Integer, Int: int64(address)}
	} else if parts, err := s.p.decodeText(statement.Syntax, text); err == nil && len(parts) > 0 {
		t.Flow, t.Target = parts[len(parts)-1].Flow, parts[len(parts)-1].Target
	} else if cut > 0 {
		// Its loop is still found, so that the fault is reported rather than passed over.
		t.Target = &syntax.Expr{Kind: syntax.Symbol, Text: text[cut:]}
	}
	if computed := s.p.ISA.ComputedTarget; computed != nil && (t.Flow == isa.Return || t.Flow == isa.Jump) {
		if label := computed(s.p.File, i); label != nil {
			t.Flow, t.Target = isa.Jump, label
		}
	}
	for t.Target != nil && t.Target.Kind == syntax.Relocation {
		t.Target = t.Target.Left
	}
	if t.Target != nil && t.Target.Kind == syntax.Symbol {
		t.symbol = t.Target.Text
	}
	t.stops = t.Flow == isa.Halt
	if t.Flow == isa.Call && neverReturns(t.symbol) {
		t.Flow = isa.Halt
	}
	return t, t.Flow != isa.Next
}

// exitsAt reports whether the straight-line code before a system call chooses one that ends
// the program.
func (s *scanner) exitsAt(call int) bool {
	for i := call - 1; i >= 0 && s.roles[i] != Label && s.roles[i] != RawBytes; i-- {
		if s.roles[i] != Operation {
			continue
		}
		parts, err := s.p.Decode(i)
		if err != nil {
			return false
		}
		for _, part := range slices.Backward(parts) {
			if selects, exits := s.p.ISA.SelectsExit(part, s.exit()); selects || part.Flow != isa.Next || s.p.ISA.IsSystemCall(part.Syntax.Mnemonic) {
				return exits
			}
		}
	}
	return false
}

// isDirect sets the flow of a listing's branch from its text up to the target. Nearly every
// branch in a listing is spelt differently, but only in that address, so this saves parsing
// each of them.
func (s *scanner) isDirect(t *Transfer, syntax syntax.Syntax, head string) bool {
	flow, ok := s.shapes[spelling{syntax: syntax, text: head}]
	if !ok {
		if parts, err := s.p.decodeText(syntax, head+"target"); err == nil && len(parts) == 1 && parts[0].Target != nil {
			flow = parts[0].Flow
		}
		s.shapes[spelling{syntax: syntax, text: head}] = flow
	}
	if flow != isa.Next {
		t.Flow = flow
	}
	return flow != isa.Next
}

// neverReturns knows the run-time routines after whose calls compilers put unrelated code. Go's
// morestack does return, but only to start the function again, which is no loop.
func neverReturns(symbol string) bool {
	name := routineName(symbol)
	switch name {
	case "abort", "exit", "Exit", "stack_chk_fail", "assert_fail", "assert_rtn", "chk_fail", "fortify_fail", "libc_fatal",
		"longjmp", "longjmp_chk", "siglongjmp", "cxa_throw", "cxa_rethrow", "Unwind_Resume", "ZSt9terminatev":
		return !strings.ContainsAny(symbol, "+-")
	}
	return syntax.HasPrefix(name, "runtime.panic", "runtime.gopanic", "runtime.goPanic", "runtime.throw", "runtime.fatal", "runtime.morestack", "std::__throw_") || strings.HasPrefix(name, "ZSt") && strings.Contains(name, "__throw_")
}

// routineName strips what the platform adds to a symbol: _sqrt, sqrt@plt.
func routineName(symbol string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(symbol, "_"), "@")
	return name
}
