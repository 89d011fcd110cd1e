//go:build !linux

package host

func keepPagesSmall([]byte) {}
