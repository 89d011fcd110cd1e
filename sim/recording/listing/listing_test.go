package listing

import "testing"

func TestFunctionsAreNamedBriefly(t *testing.T) {
	for _, c := range []struct{ symbol, title, short string }{
		{"go/token.(*File).unpack", "token.(*File).unpack", "token.File.unpack"},
		{"example.com/a/b.Sort[example.com/c.T]", "b.Sort[example.com/c.T]", "b.Sort"},
		{"operator new(unsigned long)", "operator new(unsigned long)", "operator_new"},
		{"void std::sort<bool (*)(int)>(bool (*)(int))", "void std::sort<bool (*)(int)>(bool (*)(int))", "std::sort"},
		{"unsigned long shop::total<int>(int)", "unsigned long shop::total<int>(int)", "shop::total"},
		{"Item::get() const", "Item::get() const", "Item::get"},
		{"Item::operator<(Item const&) const", "Item::operator<(Item const&) const", "Item::operator<"},
		{"bool operator< <int>(A<int>)", "bool operator< <int>(A<int>)", "operator<"},
		{"main::{lambda(int)#1}::operator()(int) const", "main::{lambda(int)#1}::operator()(int) const", "main::operator()"},
		{"(anonymous namespace)::f()", "(anonymous namespace)::f()", "f"},
		{"a_long_namespace::a_longer_class::method()", "a_long_namespace::a_longer_class::method()", "a_longer_class::method"},
		{"main.work", "main.work", "main.work"},
		{"operator/(vec, float)", "operator/(vec, float)", "operator/"},
		{"vec::operator/=(float) [clone .cold]", "vec::operator/=(float) [clone .cold]", "vec::operator/"},
		{"std::vector<int>::push_back(int const&)", "std::vector<int>::push_back(int const&)", "std::vector::push_back"},
	} {
		if title := withoutFolders(c.symbol); title != c.title || shortened(title, 32) != c.short {
			t.Errorf("%s is %s, and %s for short", c.symbol, title, shortened(title, 32))
		}
	}
}
