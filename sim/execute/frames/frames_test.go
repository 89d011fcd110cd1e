package frames

import "testing"

func TestCallsThatAreOnlyJumpsDoNotPileUp(t *testing.T) {
	f := (*Frame)(nil).Enter(Frame{Call: 0, Entry: 10, Back: 1, SP: 64})
	for range 100 {
		f = f.Enter(Frame{Call: 12, Entry: 20, Back: 13, SP: 56}).Enter(Frame{Call: 22, Entry: 11, Back: 23, SP: 56})
	}
	if f.Depth() != 3 || f.Leave(7) != f || f.Leave(1) != nil {
		t.Errorf("%d deep, and a return leaves %d", f.Depth(), f.Leave(1).Depth())
	}
}

func TestRecursionHasAFrameForEachCall(t *testing.T) {
	var f *Frame
	for sp := range uint64(5) {
		f = f.Enter(Frame{Call: 12, Entry: 10, Back: 13, SP: 64 - 8*sp})
	}
	if f.Depth() != 5 || f.Leave(13).Depth() != 4 {
		t.Errorf("%d deep, and a return leaves %d", f.Depth(), f.Leave(13).Depth())
	}
}
