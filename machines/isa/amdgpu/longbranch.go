package amdgpu

import (
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/grammar"
	"github.com/pipescope/pipescope/parse/syntax"
)

// longBranch returns the target that a jump out of a branch's range computes, or nil:
//
//	s_getpc_b64 s[0:1]
//	s_add_u32 s0, s0, (.LBB0_3-.Lpost_getpc0)&4294967295
//	s_addc_u32 s1, s1, (.LBB0_3-.Lpost_getpc0)>>32
//	s_setpc_b64 s[0:1]
//
// A listing has a number there, which counts from the end of the instruction that reads the PC.
func longBranch(file *syntax.File, jump int) (target *syntax.Expr) {
	const reach = 16   // statements
	var through string // the register that holds the target
	var offset int64
	for i := jump; i >= max(0, jump-reach); i-- {
		statement := &file.Statements[i]
		if statement.Kind != syntax.Operation {
			continue
		}
		in, err := grammar.Instruction(statement.Syntax, statement.Text)
		if err != nil || i < jump && open().FlowOf(in.Mnemonic) != isa.Next {
			break
		}
		if len(in.Operands) == 0 {
			continue
		}
		if i == jump {
			through = in.Operands[0].Name
		}
		if syntax.HasPrefix(in.Mnemonic, "s_add") {
			label, sum := addends(in)
			if offset = sum; label != nil {
				target = label
			}
		}
		if syntax.HasPrefix(in.Mnemonic, "s_getpc", "s_get_pc", "s_add_pc") && in.Operands[0].Name == through {
			if file.Listing && offset != 0 { // 0 is left for the linker to fill in
				return &syntax.Expr{Kind: syntax.Integer, Int: int64(statement.Address) + int64(len(statement.Bytes)) + offset}
			}
			return target
		}
	}
	return nil
}

// addends returns the label that an addition starts from, if any, and the sum of its constants.
func addends(add *syntax.Instruction) (label *syntax.Expr, sum int64) {
	for _, operand := range add.Operands {
		e := operand.Value
		if n, ok := e.Constant(); ok {
			sum += int64(int32(n))
		}
		for e != nil && e.Kind == syntax.Binary {
			e = e.Left
		}
		if e != nil && e.Kind == syntax.Symbol && open().Names[operand.Name] == 0 {
			label = e
		}
	}
	return label, sum
}
