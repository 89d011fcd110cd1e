package amdgpu

// The AMDGPU table is sorted text, searched in place. A row is a key and fields, apart by tabs:
//
//	=gfx1100   name, generation, wave32 mode, wave64 mode, features
//	v_add_f32  its forms, each with the modes that accept it, as #1f@3
//	#1f        slots, traits, "size latency busy", and the mnemonic that it is an alias of
//	@3         a set of modes, in hexadecimal
//
// A mode is a target at a wave size: its bit in a set, the waves and vector registers of a
// SIMD, and the block in which those are allocated.
//
// A slot is a role (r read, w written, m both), a width in 32-bit words (0 is any) and what
// it takes: s, v or a registers, c for VCC alone, i for a constant. So r1svi is an ordinary
// source. The slot o is the word off, and k anything else that is no register. Implicit
// registers follow, as r:exec.

import (
	"cmp"
	_ "embed"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
)

//go:embed table.txt
var table string

// rows yields the keys and fields of the rows whose key starts with a prefix.
func rows(prefix string) iter.Seq2[string, string] {
	start := sort.Search(len(table), func(at int) bool {
		return table[strings.LastIndexByte(table[:at], '\n')+1:] >= prefix
	})
	return func(yield func(string, string) bool) {
		for row := range strings.Lines(table[start:]) {
			key, fields, _ := strings.Cut(row[:len(row)-1], "\t")
			if !strings.HasPrefix(row, prefix) || !yield(key, fields) {
				return
			}
		}
	}
}

// row returns a row's fields, or "".
func row(key string) string {
	for _, fields := range rows(key + "\t") {
		return fields
	}
	return ""
}

// form is one way of writing an instruction.
type form struct {
	name                string // of the instruction; the mnemonic may be an alias
	modes               uint64
	slots, implicit     []slot
	traits              Traits
	size, latency, busy int
}

type slot struct {
	role  byte
	width int
	takes string // for an implicit operand, the register's name
}

var formCache sync.Map // mnemonic to []form

// formsOf returns a mnemonic's forms, the newest targets' first.
func formsOf(mnemonic string) []form {
	if forms, ok := formCache.Load(mnemonic); ok {
		return forms.([]form)
	}
	var forms []form
	for cell := range strings.FieldsSeq(row(mnemonic)) {
		at := strings.IndexByte(cell, '@')
		form := readForm(strings.Split(row(cell[:at]), "\t"))
		form.modes, _ = strconv.ParseUint(row(cell[at:]), 16, 64)
		form.name = cmp.Or(form.name, mnemonic)
		forms = append(forms, form)
	}
	if forms != nil {
		formCache.Store(mnemonic, forms)
	}
	return forms
}

func readForm(fields []string) form {
	cost := tableNumbers(fields[2])
	form := form{name: fields[3], size: cost[0], latency: cost[1], busy: cost[2]}
	for text := range strings.FieldsSeq(fields[0]) {
		takes := strings.TrimLeft(text[1:], "0123456789")
		width, _ := strconv.Atoi(text[1 : len(text)-len(takes)])
		if name, implicit := strings.CutPrefix(takes, ":"); implicit {
			form.implicit = append(form.implicit, slot{role: text[0], takes: name})
		} else {
			form.slots = append(form.slots, slot{text[0], width, takes})
		}
	}
	for name := range strings.FieldsSeq(fields[1]) {
		form.traits |= 1 << slices.Index(traitNames[:], name)
	}
	return form
}

func tableNumbers(text string) (numbers []int) {
	for field := range strings.FieldsSeq(text) {
		n, _ := strconv.Atoi(field)
		numbers = append(numbers, n)
	}
	return numbers
}

// mnemonics yields the mnemonics that some of a set of modes accept.
func mnemonics(modes uint64) iter.Seq[string] {
	return func(yield func(string) bool) {
		for key := range rows("") {
			if key[0] >= 'a' && modesOf(key)&modes != 0 && !yield(key) {
				return
			}
		}
	}
}

func modesOf(mnemonic string) (modes uint64) {
	for _, form := range formsOf(mnemonic) {
		modes |= form.modes
	}
	return modes
}
