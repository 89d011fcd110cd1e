// Guest does what its first argument names, for the tests to record.
package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

func main() {
	switch os.Args[1] {
	case "surroundings":
		io.Copy(os.Stdout, os.Stdin)
		for descriptor := range 64 {
			if syscall.Fstat(descriptor, &syscall.Stat_t{}) == nil && descriptor > 2 {
				link, _ := os.Readlink(fmt.Sprint("/proc/self/fd/", descriptor))
				fmt.Println(descriptor, link)
			}
		}
		fmt.Fprintf(os.Stderr, "%q %q\n", os.Args[1:], os.Environ())
		os.Exit(3)
	case "killed":
		syscall.Kill(os.Getpid(), syscall.SIGTERM)
		select {}
	case "calls":
		for i := range 10 {
			fmt.Println(spin(1000 * (i + 1)))
		}
	case "migrates":
		busy()
		fmt.Println(migrate())
	case "recovers":
		func() {
			defer func() { fmt.Println(recover()) }()
			faults(nil)
		}()
		fmt.Println(spin(100_000))
	case "stress":
		stress()
	case "children":
		output, err := exec.Command(os.Args[0], "calls").Output()
		fmt.Println(len(output), err)
	case "exec":
		syscall.Exec(os.Args[0], []string{os.Args[0], "calls"}, nil)
	case "generates":
		generate()
	case "segment":
		fmt.Println(spin(1000))
		const setGS = 0x1001
		runtime.LockOSThread()
		syscall.Syscall(syscall.SYS_ARCH_PRCTL, setGS, uintptr(unsafe.Pointer(&answer)), 0)
		fmt.Println(run(mapCode(7, "\x65\x48\x8b\x04\x25\x00\x00\x00\x00\xc3"))) // mov %gs:0,%rax
	case "prepared":
		prepare()
	case "waits", "ignores":
		if os.Args[1] == "ignores" {
			signal.Ignore(os.Interrupt)
		}
		spin(100_000)
		fmt.Println(os.Getpid())
		for {
			time.Sleep(time.Millisecond)
		}
	}
}

var answer = 42

//go:noinline
func spin(n int) (x int) {
	for i := range n {
		x = inlined(x) + i
	}
	return x
}

func inlined(x int) int { return 3 * x }

//go:noinline
func faults(p *int) int { return *p }

//go:noinline
func deep(n int) int {
	var room [64]int
	if room[n%64] = n; n == 0 {
		runtime.GC()
		return 0
	}
	return deep(n-1) + room[n%64]
}

//go:noinline
func bystander() { runtime.Gosched() }

func busy() {
	for range 3 {
		go func() {
			for {
				bystander()
				time.Sleep(100 * time.Microsecond)
			}
		}()
	}
}

// migrate has its stack moved, and is suspended often.
//
//go:noinline
func migrate() int {
	sum := deep(300)
	for range 50 {
		sum += spin(1000)
		time.Sleep(time.Microsecond)
		runtime.Gosched()
	}
	return sum
}

// stress has the runtime preempt, profile and unwind its threads, which it can only at their own addresses.
func stress() {
	debug.SetGCPercent(5)
	runtime.SetCPUProfileRate(1000)
	defer runtime.SetCPUProfileRate(0)
	var group sync.WaitGroup
	var sums [6]int
	for i := range sums {
		group.Go(func() {
			for round := range 8 {
				seen := map[int]string{}
				for j := range 1000 {
					seen[j*i%997] = fmt.Sprint(j)
				}
				sums[i] += len(seen) + deep(round) + spin(100_000)
			}
		})
	}
	group.Wait()
	fmt.Println(sums)
}

func mapCode(protection int, code string) []byte {
	page, _ := syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	copy(page, code)
	syscall.Mprotect(page, protection)
	return page
}

func run(code []byte) int {
	address := &code[0]
	closure := &address
	return (*(*func() int)(unsafe.Pointer(&closure)))()
}

func generate() {
	returns := func(n int) string { return string([]byte{0xb8, byte(n), 0, 0, 0, 0xc3}) }
	for i := range 5 {
		page := mapCode(syscall.PROT_READ|syscall.PROT_EXEC, returns(i)) // most likely where the last one was
		fmt.Print(run(page))
		syscall.Mprotect(page, syscall.PROT_READ|syscall.PROT_WRITE)
		copy(page, returns(i+10))
		syscall.Mprotect(page, syscall.PROT_READ|syscall.PROT_EXEC)
		fmt.Print(" ", run(page))
		syscall.Mprotect(page, syscall.PROT_READ|syscall.PROT_WRITE|syscall.PROT_EXEC)
		fmt.Print(" ", run(page))
		copy(page, returns(i+20))
		fmt.Println("", run(page))
		syscall.Munmap(page)
	}
	// This turns the check of alignment on and off again, by pushf; xorl $0x40000,(%rsp); popf.
	const flip = "\x9c\x81\x34\x24\x00\x00\x04\x00\x9d"
	fmt.Println(run(mapCode(syscall.PROT_READ|syscall.PROT_WRITE|syscall.PROT_EXEC, flip+flip+returns(7))))
}

// prepare has three stretches written long before spin is called on another thread: by a loop, by the
// kernel and by a string instruction or its like.
func prepare() {
	const size = 1 << 16
	memory, _ := syscall.Mmap(-1, 0, 4*size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	runtime.LockOSThread()
	for i := range size {
		memory[i] = byte(i)
	}
	zeros, _ := syscall.Open("/dev/zero", 0, 0)
	syscall.Read(zeros, memory[size:2*size])
	clear(memory[2*size : 3*size])
	fmt.Println(uintptr(unsafe.Pointer(&memory[0])))
	for i := range 1_000_000 {
		answer += i
	}
	done := make(chan int)
	go func() { done <- spin(10) }()
	<-done
}
