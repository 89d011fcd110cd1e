package x86word

// What does not fit in a word is left in a rule's text as a hole: "@", a letter and two digits.
//
//	@s04  4 bytes of the immediates from byte 0, with a sign     @u12  likewise, without
//	@t01  likewise, added to the address of the next instruction
//	@g03  the memory operand, whose short displacement counts in 2³ bytes
//	@x03  likewise, with an xmm register for its index; and so for y and z

import (
	"bytes"
	"strconv"

	"github.com/pipescope/pipescope/parse/binary/disasm/rule"
)

// HoleBytes is the length of a hole.
const HoleBytes = 4

// Fill adds a rule's text with its holes filled. The instruction is all of code, and lies at an address.
func (h *Head) Fill(text, template, code []byte, address uint64) []byte {
	for {
		at := bytes.IndexByte(template, '@')
		if at < 0 {
			return append(text, template...)
		}
		text = append(text, template[:at]...)
		kind, offset, size := template[at+1], int(template[at+2]-'0'), int(template[at+3]-'0')
		if template = template[at+HoleBytes:]; kind != 's' && kind != 'u' && kind != 't' {
			text = h.appendMemory(text, kind, size)
			continue
		}
		var value uint64
		for i, b := range code[h.Length+offset:][:size] {
			value |= uint64(b) << (8 * i)
		}
		switch signed := int64(value<<(64-8*size)) >> (64 - 8*size); kind {
		case 's':
			text = rule.AppendSigned(text, signed)
		case 'u':
			text = rule.AppendUnsigned(text, value)
		default:
			text = rule.AppendUnsigned(text, address+uint64(len(code))+uint64(signed))
		}
	}
}

func (h *Head) appendMemory(text []byte, indexKind byte, shift int) []byte {
	if segment := Get(h.Word, Segment); segment != 0 {
		text = append(text, '%', "ecsdfg"[segment-1], 's', ':')
	}
	const stackPointer = 4 // as an index, it means none
	indexed := h.Scale != 0 && (indexKind != 'g' || h.Index != stackPointer)
	displacement := h.Displacement
	if h.Short {
		displacement <<= shift
	}
	if displacement != 0 || h.Base == None && !indexed {
		text = rule.AppendSigned(text, displacement)
	}
	if h.Base == None && !indexed {
		return text
	}
	if text = append(text, '('); h.Base != None {
		text = h.appendRegister(text, h.Base)
	}
	if indexed && indexKind == 'g' {
		text = h.appendRegister(append(text, ','), h.Index)
	} else if indexed {
		text = strconv.AppendInt(append(text, ',', '%', indexKind, 'm', 'm'), int64(h.Index)+16*int64(Get(h.Word, HighV)), 10)
	}
	if indexed && h.Scale > 1 {
		text = append(text, ',', '0'+byte(h.Scale))
	}
	return append(text, ')')
}

func (h *Head) appendRegister(text []byte, number int) []byte {
	narrow := Get(h.Word, Address32)
	if number < 8 || number == RIP {
		return append(append(text, '%', "re"[narrow]), "axcxdxbxspbpsidiip"[2*min(number, 8):][:2]...)
	}
	return append(strconv.AppendInt(append(text, "%r"...), int64(number), 10), "d"[:narrow]...)
}
