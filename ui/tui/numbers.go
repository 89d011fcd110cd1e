package tui

import (
	"slices"
	"strconv"
	"strings"
)

// clamp limits a value to a range; low wins if the range is empty.
func clamp[T ~int | ~int64](value, low, high T) T { return max(low, min(value, high)) }

func decimal[T ~int | ~int32 | ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }

func sum[T int | int64](values []T) (total T) {
	for _, value := range values {
		total += value
	}
	return total
}

func peak(values []float64) float64 { return slices.Max(append([]float64{0}, values...)) }

// compact writes a count in at most five characters.
func compact(n int64) string {
	unit := 0
	for ; n >= 10_000; n /= 1000 {
		unit++
	}
	return decimal(n) + strings.TrimSpace(" kMGTPE"[unit:][:1])
}

// capitalised fits the name of a line to the start of a sentence. A file's name keeps its case.
func capitalised(place string) string {
	if number, ok := strings.CutPrefix(place, "line "); ok {
		return "Line " + number
	}
	return place
}
