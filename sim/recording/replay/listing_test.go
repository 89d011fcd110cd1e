package replay

import "testing"

func TestFunctionsAreNamedBriefly(t *testing.T) {
	for _, c := range []struct{ symbol, title, short string }{
		{"go/token.(*File).unpack", "token.(*File).unpack", "token.File.unpack"},
		{"example.com/a/b.Sort[example.com/c.T]", "b.Sort[example.com/c.T]", "b.Sort"},
		{"operator new(unsigned long)", "operator new(unsigned long)", "operator_new"},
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
