package isa_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/pipescope/pipescope/machines"
	"github.com/pipescope/pipescope/machines/internal/decode"
	"github.com/pipescope/pipescope/machines/internal/shape"
	"github.com/pipescope/pipescope/machines/isa"
	"github.com/pipescope/pipescope/parse/syntax"
)

// unsaid lists what the literals in some Go source leave out, and counts those of Arch. A value
// cannot show whether "none" was meant or forgotten, but its source can.
func unsaid(t *testing.T, path string, source any) (fields []string, archs int) {
	file, err := parser.ParseFile(token.NewFileSet(), path, source, 0)
	if err != nil {
		t.Fatal(err)
	}
	structs := map[string]reflect.Type{}
	for _, value := range []any{isa.Arch{}, isa.ControlFlow{}, isa.DataFlow{}, isa.Classroom{}, isa.Datapath{}, isa.ABI{}, isa.Calls{}, isa.Rewriting{}, decode.Dialect{}, shape.Notation{}} {
		structs[reflect.TypeOf(value).String()] = reflect.TypeOf(value)
	}
	mayBeEmpty := []string{"isa.ABI", "isa.Calls", "isa.Rewriting"}
	for node := range ast.Preorder(file) {
		literal, ok := node.(*ast.CompositeLit)
		if !ok || literal.Type == nil {
			continue
		}
		name := types.ExprString(literal.Type)
		if structs[name] == nil || len(literal.Elts) == 0 && slices.Contains(mayBeEmpty, name) {
			continue
		}
		if name == "isa.Arch" {
			archs++
		}
		said := map[string]string{}
		for _, element := range literal.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				said[types.ExprString(pair.Key)] = types.ExprString(pair.Value)
			}
		}
		for field := range structs[name].Fields() {
			if value := said[field.Name]; value == "" || value == "nil" && field.Type.Kind() == reflect.Func && field.Tag.Get("nil") == "" {
				fields = append(fields, name+"."+field.Name)
			}
		}
	}
	return fields, archs
}

func TestEveryArchSaysEverything(t *testing.T) {
	paths, _ := filepath.Glob("*/*.go")
	found := 0
	for _, path := range paths {
		fields, archs := unsaid(t, path, nil)
		if found += archs; fields != nil {
			t.Errorf("%s leaves unsaid %v", path, fields)
		}
	}
	if found != len(machines.Archs) {
		t.Errorf("the folders have %d instruction sets, and machines.Archs lists %d", found, len(machines.Archs))
	}
}

func TestWhatIsUnsaidIsFound(t *testing.T) {
	got, _ := unsaid(t, "toy.go", `package toy
		var _ = shape.Notation{TakesTarget: nil, Keyword: nil, AddressKey: key}`)
	if want := []string{"shape.Notation.TakesTarget", "shape.Notation.BareAddresses"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEverySyntaxHasOneArch(t *testing.T) {
	listed := machines.Syntaxes(machines.Archs)
	for notation := syntax.Syntax(1); notation < syntax.Syntaxes; notation++ {
		if at := slices.Index(listed, notation); at < 0 || slices.Contains(listed[at+1:], notation) {
			t.Errorf("%v must belong to one instruction set", notation)
		}
	}
}

func TestEveryArchIsConsistent(t *testing.T) {
	for _, arch := range machines.Archs {
		set := arch.Load()
		var check func(name string, v reflect.Value)
		check = func(name string, v reflect.Value) {
			switch list, ok := v.Interface().(isa.RegList); {
			case ok && slices.Contains(set.Named(list), 0):
				t.Errorf("%s: %s has an unknown register in %q", arch, name, list)
			case v.Kind() == reflect.Struct:
				for field, value := range v.Fields() {
					check(field.Name, value)
				}
			case v.Kind() == reflect.Slice:
				for i := range v.Len() {
					check(name, v.Index(i))
				}
			}
		}
		check("ABI", reflect.ValueOf(arch.ABI))
		check("Rewriting", reflect.ValueOf(arch.Rewriting))
		if _, err := regexp.Compile(arch.Variants); err != nil {
			t.Errorf("%s: %v", arch, err)
		}
		if refuses := arch.NoRewriting != ""; refuses != reflect.ValueOf(arch.Rewriting).IsZero() || !refuses && len(arch.Congruences) != len(arch.Syntaxes) {
			t.Errorf("%s must either say why it is not rewritten, or say how for each syntax", arch)
		}
		if exits := arch.Exits; arch.SystemCall != "" && (exits == nil || exits[len(exits)-1].Signs != "") {
			t.Errorf("%s has system calls, so it needs a last Exit that applies to any file", arch)
		}
	}
}
