/* Ordinary functions, for judging recordings against cachegrind and against the clock.
 *
 *   functions             lists them
 *   functions NAME        prepares one's data, calls it once, and prints the core cycles that it took
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

#define FUNCTION __attribute__((noipa)) long

enum { WORDS = 1 << 20, LETTERS = 300000 };
static uint32_t *numbers, *table;
static double *reals;
static char *text, *output;

static uint32_t draw(void) {
	static uint64_t state = 1;
	return (state = state * 6364136223846793005u + 1442695040888963407u) >> 32;
}

/* Writing every page keeps page faults out of the call. */
static void *cleared(size_t bytes) {
	void *memory = malloc(bytes);
	explicit_bzero(memory, bytes);
	return memory;
}

static void fill_numbers(int count, uint32_t limit) {
	numbers = cleared(count * sizeof *numbers);
	while (count--) numbers[count] = draw() % limit;
}

static void make_text(void) {
	text = cleared(LETTERS + 1), output = cleared(2 * LETTERS), table = cleared(4 << 16);
	for (int i = 0; i < LETTERS; i++) text[i] = "0123456789  ,etaoin"[draw() % 19];
}

FUNCTION add_numerals(void) {
	long sum = 0;
	for (const char *at = text; *at;) {
		long value = 0;
		while (*at >= '0' && *at <= '9') value = 10 * value % 1000003 + *at++ - '0';
		sum += value, at += *at != 0;
	}
	return sum;
}

FUNCTION encode_base64(void) {
	const char *digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	char *to = output;
	for (const char *at = text; at < text + LETTERS; at += 3) {
		uint32_t bits = at[0] << 16 | at[1] << 8 | at[2];
		for (int shift = 18; shift >= 0; shift -= 6) *to++ = digits[bits >> shift & 63];
	}
	return to - output;
}

FUNCTION find_repeats(void) {
	long matched = 0;
	for (int at = 1; at < LETTERS - 40; at++) {
		uint32_t head, length = 0;
		memcpy(&head, text + at, 4);
		uint32_t *last = &table[head * 2246822519u >> 16];
		while (length < 32 && text[*last + length] == text[at + length]) length++;
		matched += length, *last = at;
	}
	return matched;
}

static void make_short_list(void) { fill_numbers(2000, -1); }

FUNCTION sort_by_insertion(void) {
	for (int i = 1; i < 2000; i++) {
		uint32_t moving = numbers[i];
		int at = i;
		for (; at > 0 && numbers[at - 1] > moving; at--) numbers[at] = numbers[at - 1];
		numbers[at] = moving;
	}
	return numbers[0];
}

static void make_pairs(void) { fill_numbers(30000, -1); }

FUNCTION common_divisors(void) {
	long sum = 0;
	for (int i = 0; i < 30000; i += 2) {
		uint32_t a = numbers[i], b = numbers[i + 1];
		for (uint32_t rest; b; a = b, b = rest) rest = a % b;
		sum += a;
	}
	return sum;
}

static void make_forest(void) {
	fill_numbers(200000, 100000);
	table = cleared(4 * 100000);
	for (int i = 0; i < 100000; i++) table[i] = i;
}

FUNCTION join_sets(void) {
	long joined = 0;
	for (int i = 0; i < 200000; i += 2) {
		uint32_t a = numbers[i], b = numbers[i + 1];
		while (table[a] != a) a = table[a] = table[table[a]];
		while (table[b] != b) b = table[b] = table[table[b]];
		joined += a != b, table[a] = b;
	}
	return joined;
}

static void make_deck(void) { fill_numbers(WORDS / 2, -1); }

FUNCTION shuffle(void) {
	for (uint32_t left = WORDS / 2; left > 1; left--) {
		uint32_t other = (uint64_t)draw() * left >> 32, kept = numbers[left - 1];
		numbers[left - 1] = numbers[other], numbers[other] = kept;
	}
	return numbers[0];
}

static void make_large_table(void) { table = cleared(128 * WORDS), fill_numbers(150000, 32 * WORDS); }

FUNCTION count_in_large_table(void) {
	for (int i = 0; i < 150000; i++) table[numbers[i]]++;
	return table[0];
}

static void make_reals(void) {
	reals = cleared(8 * WORDS * sizeof *reals);
	for (int i = 0; i < 8 * WORDS; i++) reals[i] = draw() / 1e9;
}

FUNCTION sum_one_field(void) {
	double sum = 0;
	for (int i = 0; i < 3 * WORDS; i += 12) sum += reals[i];
	return sum;
}

FUNCTION dot_product(void) {
	double sum = 0;
	for (int i = 0; i < WORDS; i++) sum += reals[i] * reals[2 * WORDS + i];
	return sum;
}

FUNCTION escape_times(void) {
	long steps = 0;
	for (double y = -1; y < 1; y += 0.02)
		for (double x = -2; x < 1; x += 0.02) {
			double re = 0, im = 0;
			for (int n = 0; n < 100 && re * re + im * im < 4; n++, steps++) {
				double next = re * re - im * im + x;
				im = 2 * re * im + y, re = next;
			}
		}
	return steps;
}

static long place_queens(int all, int columns, int left, int right) {
	long ways = columns == all;
	for (int open = all & ~(columns | left | right); open; open &= open - 1) {
		int queen = open & -open;
		ways += place_queens(all, columns | queen, (left | queen) << 1, (right | queen) >> 1);
	}
	return ways;
}

FUNCTION queens(void) { return place_queens((1 << 11) - 1, 0, 0, 0); }

/* Takes the length of a cycle from a chain of additions. */
static double ticks_in_cycle(void) {
	uint64_t least = -1, sum = 0;
	for (int try = 0; try < 20; try++) {
		uint64_t start = __rdtsc();
		for (long i = 0; i < 2000; i++) __asm__ volatile(".rept 20\nadd %1,%0\n.endr" : "+r"(sum) : "r"(i));
		_mm_lfence();
		uint64_t took = __rdtsc() - start;
		least = took < least ? took : least;
	}
	return least / 40000.;
}

#define ROW(function, prepare) {#function, function, prepare}

static const struct { const char *name; long (*function)(void); void (*prepare)(void); } rows[] = {
	ROW(add_numerals, make_text), ROW(encode_base64, make_text), ROW(find_repeats, make_text),
	ROW(sort_by_insertion, make_short_list), ROW(common_divisors, make_pairs), ROW(join_sets, make_forest),
	ROW(shuffle, make_deck), ROW(count_in_large_table, make_large_table), ROW(sum_one_field, make_reals),
	ROW(dot_product, make_reals), ROW(escape_times, 0), ROW(queens, 0),
};

int main(int argc, char **argv) {
	for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
		if (argc == 1) {
			puts(rows[i].name);
		} else if (strcmp(argv[1], rows[i].name) == 0) {
			if (rows[i].prepare) rows[i].prepare();
			_mm_lfence();
			uint64_t start = __rdtsc();
			rows[i].function();
			_mm_lfence();
			uint64_t took = __rdtsc() - start;
			printf("%.0f\n", took / ticks_in_cycle());
		}
	}
}
