package sim

import "unsafe"

// Intervals keeps a bounded number of summaries that cover a growing run. When there are
// too many, neighbours merge and the span of each doubles. A summary in List never changes.
type Intervals struct {
	List     []*Summary
	span     Cycle
	most     int
	withSlot bool
}

const (
	intervalBudget  = 12 << 20 // bytes, for the totals by slot
	fewestIntervals = 128
	mostIntervals   = 2048
	shortestSpan    = 4
)

// NewIntervals sizes the list so that its totals by slot stay in budget; for a very long
// program it keeps none.
func NewIntervals(info *Info) *Intervals {
	fit := intervalsThatFit(info)
	iv := &Intervals{
		span:     Cycle(max(shortestSpan, len(info.Code)/16)),
		most:     min(max(fit, fewestIntervals), mostIntervals),
		withSlot: fit >= fewestIntervals,
	}
	if !iv.withSlot && info.Width > 0 {
		iv.most = mostIntervals / 4 // each has only a bit for a slot
	}
	return iv
}

func intervalsThatFit(info *Info) int {
	return intervalBudget / (int(unsafe.Sizeof(SlotSummary{}))*len(info.Code) + int(unsafe.Sizeof(ThingSummary{}))*len(info.Things) + 1)
}

// Span is the length in cycles at which an interval is closed.
func (iv *Intervals) Span() Cycle { return iv.span }

// Add takes over the summary of the next cycles.
func (iv *Intervals) Add(next *Summary) {
	if !iv.withSlot {
		next.Slots = nil
	}
	last := len(iv.List) - 1
	if last >= 0 && (iv.List[last].To-iv.List[last].From < iv.span || next.To == next.From) {
		iv.List[last] = merged(iv.List[last], next)
		return
	}
	if len(iv.List) >= iv.most {
		var halved []*Summary
		for i := 0; i < last; i += 2 {
			halved = append(halved, merged(iv.List[i], iv.List[i+1]))
		}
		iv.List, iv.span = append(halved, iv.List[2*len(halved):]...), 2*iv.span
	}
	iv.List = append(iv.List, next)
}

func merged(first, second *Summary) *Summary {
	both := first.Clone()
	both.Merge(second, 1)
	return both
}
