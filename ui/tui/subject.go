package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pipescope/pipescope/parse/lesson"
	"github.com/pipescope/pipescope/sim"
	"github.com/pipescope/pipescope/sim/execute"
	"github.com/pipescope/pipescope/sim/job"
	"github.com/pipescope/pipescope/sim/program"
)

// subject is a document with every choice made about how to simulate it. It is a value:
// each method returns a variant, ready to show, and may take a while.
type subject struct {
	Document
	program  *program.Program // as read, before any machine's delay slots
	workload *job.Plan
	region   *program.Region // the user's choice, unflipped; nil for the default
	flips    []int           // the lines of the branches sent the other way
	input    *execute.Input
	changes  []string // what the rewrite that made this text did
	snapshot bool     // saves do not change it

	work   job.Workload // nil for a trace
	job    *job.Setup   // its own
	source sim.Source
}

// libraryRegions is how many regions a file must have to open on their list.
const libraryRegions = 9

// read makes a document's default choices, and starts nothing.
func read(document Document) (subject, error) {
	s := subject{Document: document, source: document.Trace, input: execute.NewInput(nil)}
	if document.Trace != nil {
		return s, nil
	}
	return s, s.load()
}

func (s *subject) load() (err error) {
	if s.program, err = job.Read(s.Name, s.Data, s.Options); err != nil {
		return err
	}
	return s.plan()
}

// plan makes the workload afresh, and finds the chosen region in it by name.
func (s *subject) plan() (err error) {
	if s.workload, err = job.Prepare(s.program, s.Options); err != nil || s.region == nil {
		return err
	}
	regions := slices.Concat(s.workload.Regions, s.workload.Program.All())
	i := slices.IndexFunc(regions, func(r *program.Region) bool { return r.Name == s.region.Name })
	if s.region = nil; i >= 0 {
		s.region = regions[i]
	}
	return nil
}

func (s subject) isLibrary() bool {
	return s.workload != nil && len(s.workload.Regions) >= libraryRegions
}

// start prepares a fresh run. With no region chosen it takes the first that is understood.
func (s subject) start() (_ subject, err error) {
	if s.Trace != nil {
		return s, nil
	}
	if s.region != nil || s.workload.Executes {
		return s, s.run(s.region)
	}
	for _, region := range s.workload.Regions {
		failure := s.run(region)
		if failure == nil {
			return s, nil
		}
		err = cmp.Or(err, failure)
	}
	return s, err
}

func (s *subject) run(region *program.Region) (err error) {
	for _, line := range s.flips {
		if region, err = s.workload.Program.Flip(region, line); err != nil {
			return err
		}
	}
	if s.work, err = s.workload.Workload(region); err != nil {
		return err
	}
	s.job = s.work.About()
	s.source, err = s.work.Run(s.input)
	return err
}

// withText is the subject after its file has changed. Lines may have moved, so flips go.
func (s subject) withText(data []byte) (_ subject, err error) {
	s.Data, s.flips = data, nil
	if err := s.load(); err != nil {
		return s, err
	}
	return s.start()
}

// in is the subject in another region; nil is the whole of a program that executes.
func (s subject) in(region *program.Region) (subject, error) {
	s.region, s.flips = region, nil
	return s.start()
}

func (s subject) flipped(line int) (subject, error) {
	s.flips = append(slices.Clip(s.flips), line)
	return s.start()
}

// on is the subject on another machine, which need not have the old one's settings.
func (s subject) on(cpu string) (subject, error) {
	s.Options.CPU, s.Options.Settings, s.flips = cpu, nil, nil
	if err := s.plan(); err != nil {
		return s, err
	}
	return s.start()
}

// with is the subject with settings changed. A key with no value loses its change.
func (s subject) with(settings ...string) (subject, error) {
	s.Options.Settings = slices.Clone(s.Options.Settings)
	for _, setting := range settings {
		key, _, valued := strings.Cut(setting, "=")
		s.Options.Settings = slices.DeleteFunc(s.Options.Settings, func(old string) bool { return strings.HasPrefix(old, key+"=") })
		if valued {
			s.Options.Settings = append(s.Options.Settings, setting)
		}
	}
	if s.job.Machine.Name != s.workload.Machine.Name {
		s.Options.CPU = s.job.Machine.Name // the settings are for the machine that the job fell back on
	}
	if err := s.plan(); err != nil {
		return s, err
	}
	return s.start()
}

// afresh is the subject with nothing typed into it yet.
func (s subject) afresh() (subject, error) {
	s.input = execute.NewInput(nil)
	return s.start()
}

// inputs lists the files that the subject was made from.
func (s subject) inputs() (paths []string) {
	if s.Path != "" {
		paths = append(paths, s.Path)
	}
	if s.workload != nil {
		paths = append(paths, s.workload.Inputs()...)
	}
	return paths
}

func (s subject) executes() bool { return s.job != nil && s.job.ReadsInput }

// lesson is nil unless the file is one.
func (s subject) lesson() *lesson.Lesson {
	if s.workload == nil {
		return nil
	}
	return s.workload.Lesson
}

// start opens a document with its default choices.
func start(document Document) (subject, error) {
	s, err := read(document)
	if err != nil {
		return s, err
	}
	return s.start()
}
