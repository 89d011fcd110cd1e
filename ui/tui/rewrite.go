package tui

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/pipescope/pipescope/sim/program"
	"github.com/pipescope/pipescope/sim/rewrite/merge"
	"github.com/pipescope/pipescope/sim/rewrite/schedule"
)

// A rewrite is opened beside the original, as a comparison. The file is never changed.

func (s subject) rewritable() bool { return s.job != nil && schedule.Check(s.workload) == nil }

// scheduled reorders the region being repeated, or the whole of a program.
func (s subject) scheduled(ctx context.Context, options schedule.Options) (*schedule.Result, error) {
	workload := *s.workload
	if workload.Machine = s.job.Machine; s.job.Region != nil {
		workload.Options.Region, workload.Regions = s.job.Name, []*program.Region{s.job.Region}
	}
	return schedule.Rewrite(ctx, &workload, options)
}

// rewriter returns a subject's new text, and sentences on what changed or why nothing did.
type rewriter func(context.Context, subject) (text string, summary []string, err error)

func (m *model) scheduler(unroll int) rewriter {
	options := schedule.Options{Unroll: unroll, PlainMemory: m.plainMemory}
	return func(ctx context.Context, s subject) (string, []string, error) {
		result, err := s.scheduled(ctx, options)
		if err != nil {
			return "", nil, err
		}
		return result.Text, result.Summary(), nil
	}
}

// togglePlainMemory lets accesses that cannot overlap change places, or stops them, and has every
// side scheduled again.
func (m *model) togglePlainMemory() {
	if m.plainMemory = !m.plainMemory; m.plainMemory {
		m.notice = "Plain memory: no access is taken to be volatile or atomic."
	} else {
		m.notice = "Accesses that may be volatile or atomic keep their order."
	}
	for _, s := range m.sides {
		s.rescheduled.task.stop()
		s.rescheduled = finding[*schedule.Result]{}
	}
}

func mergeBranches(ctx context.Context, s subject) (string, []string, error) {
	result, err := merge.Rewrite(ctx, s.workload, s.input, merge.DefaultBias)
	if err != nil {
		return "", nil, err
	}
	return result.Text, result.Summary(), nil
}

func (m *model) askUnroll() {
	m.ask("Unroll by", fmt.Sprintf("2 to %d copies of the loop, which is then scheduled", schedule.MaxUnroll), "", func(text string) error {
		copies, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || copies < 2 || copies > schedule.MaxUnroll {
			return fmt.Errorf("type a number from 2 to %d", schedule.MaxUnroll)
		}
		m.openRewrite("unrolled", m.scheduler(copies))
		return nil
	})
}

// openRewrite compares the focused side with its rewrite, named by a past participle.
func (m *model) openRewrite(how string, rewrite rewriter) {
	s := m.side()
	m.start(s.ctx, "rewriting", func(ctx context.Context) update {
		text, summary, err := rewrite(ctx, s.subject)
		return func() {
			switch {
			case ctx.Err() != nil:
			case err != nil:
				m.err = err
			case text == s.program.File.Text:
				m.notice = "Not " + how + ". " + strings.Join(summary, " ")
			default:
				after := s.subject
				after.Name, after.snapshot, after.changes = s.Name+" "+how, true, summary
				after.region = s.job.Region
				m.compareWith(func() (subject, error) { return after.withText([]byte(text)) })
			}
		}
	})
}
