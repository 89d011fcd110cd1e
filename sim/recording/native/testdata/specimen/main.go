// Specimen is built to start at the routine of that name, so Go's runtime never runs and every run is the same.
package main

func main() {}
