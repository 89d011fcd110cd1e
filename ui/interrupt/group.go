package interrupt

import (
	"context"
	"errors"
	"sync"
)

// Group is work that must tidy up before the process ends, such as a compiler's run.
type Group struct {
	ctx     context.Context
	cancel  context.CancelFunc
	working sync.RWMutex // each piece of work is a reader
}

func NewGroup() *Group {
	g := new(Group)
	g.ctx, g.cancel = context.WithCancel(context.Background())
	return g
}

// Do runs work that a signal or Stop cancels. The error is then context.Canceled, with any signal's Error.
func (g *Group) Do(work func(context.Context) error) error {
	g.working.RLock()
	defer g.working.RUnlock()
	if err := g.ctx.Err(); err != nil {
		return err
	}
	ctx, catcher := Catch(g.ctx)
	err := work(ctx)
	if signal := catcher.Release(); signal != nil || g.ctx.Err() != nil {
		return errors.Join(signal, context.Canceled)
	}
	return err
}

// Stop cancels the work in hand, waits for it, and refuses any more.
func (g *Group) Stop() {
	g.cancel()
	g.working.Lock()
	defer g.working.Unlock()
}
