// Package qemu records an AArch64 or RISC-V Linux program by running it under qemu-user.
//
// qemu is told to log the integer registers before every instruction. Each address is worked out from
// those, and from the instruction's bytes, which are read from qemu's memory:
//
//	qemu ─▶ log, in a pipe ─▶ steps ─▶ follower ─▶ blocks and addresses ─▶ capture.Tape ─▶ file
//
// Logging makes a program some hundreds of times slower, so it is on only where it is needed: at the
// start, which warms the caches if the function comes soon, and during the calls. See filter.go.
package qemu

// DefaultLimit takes the place of capture.DefaultLimit, which would take a quarter of an hour.
const DefaultLimit = 5_000_000
