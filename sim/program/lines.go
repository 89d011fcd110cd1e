package program

import "github.com/pipescope/pipescope/parse"

// NameLines is parse.File's, for lines that are known not to be in an included file.
func NameLines(lines []int) string { return (*parse.File)(nil).NameLines(lines...) }
