package session

import "github.com/pipescope/pipescope/parse/syntax"

// Unlisted returns the functions of a binary that have not been read. It may take a while.
func (s Subject) Unlisted() []syntax.Function {
	if s.program == nil || s.program.File.Unlisted == nil {
		return nil
	}
	return s.program.File.Unlisted()
}

// Reading reads one of those in place of what was read before.
func Reading(function syntax.Function) Change {
	return func(s *Subject) error {
		s.Options.Region, s.region = function.Region, nil
		return s.setText(s.Data)
	}
}
