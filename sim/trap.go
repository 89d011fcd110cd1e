package sim

// Trap is why a program leaves its path for a handler. After an exception the instruction has had no
// effect; after an interrupt it has had all of it. Either way, what was fetched after it is flushed.
type Trap uint8

const (
	NoTrap Trap = iota
	MisalignedLoad
	MisalignedStore
	BadLoad
	BadStore
	BadFetch
	IllegalInstruction
	Breakpoint
	EnvironmentCall
	Overflow
	TrapCondition

	// The interrupts, the most urgent first.
	KeyboardInterrupt
	DisplayInterrupt
	SoftwareInterrupt
	TimerInterrupt
	Traps // how many there are
)

var trapNames = [Traps]string{
	"", "a misaligned load", "a misaligned store", "a load from a bad address", "a store to a bad address", "a jump to a bad address",
	"an illegal instruction", "a breakpoint", "a system call", "an arithmetic overflow", "a trap instruction",
	"a keyboard interrupt", "a display interrupt", "a software interrupt", "a timer interrupt",
}

func (t Trap) String() string { return trapNames[t] }

func (t Trap) IsInterrupt() bool { return t >= KeyboardInterrupt }

// Note is what the record of an instruction with this trap says.
func (t Trap) Note() string {
	if t == NoTrap {
		return ""
	} else if t.IsInterrupt() {
		return t.String() + " arrives after it, and flushes the pipeline"
	}
	return "it traps on " + t.String() + ", and flushes the pipeline"
}

// TrapThing is what a handler's first instruction waits on. No setting relieves it.
func TrapThing() Thing { return Thing{Name: "flush", Kind: Branch, Phrase: "the flushes of traps"} }
