//go:build judge

package judge

// Installed is set by the build tag judge, which says that the tools are there to be asked.
const Installed = true
