// Package native records an x86-64 Linux program on the processor that it runs on.
//
// The program is started under ptrace, and each of its threads is moved to copies of its code that log
// what they do: see package translate. A thread stops when it needs a copy, when its log is full,
// at a system call and at a signal. It is then put back at the program's own addresses, so the
// kernel, and through it a new thread, a child or a signal's handler, sees only those.
//
//	threads ─▶ logs in shared memory ─▶ tracer ─▶ feed ─▶ capture.Tape ─▶ file
//
// The tracer is one goroutine, which answers the stops. The feed is another, which reads the logs
// while the program runs on, and follows the function's calls in them. Far from any window it only
// sifts them for the lines that they touch. When the tape has enough, or the program does what a copy
// cannot, each thread is let go at its next stop.
package native
