/* Leans on a real C library: its heap, sorting, formatting, long jumps and rounding modes. */
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jmp_buf escape;
static __thread int depth = 2;

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void descend(int n) {
  depth++;
  if (n == 0) longjmp(escape, 1);
  descend(n - 1);
}

int main(int argc, char **argv) {
  int count = 0, *numbers = NULL;
  for (int n; scanf("%d", &n) == 1; numbers[count++] = n) numbers = realloc(numbers, (count + 1) * sizeof n);
  qsort(numbers, count, sizeof *numbers, ascending);
  for (int i = 0; i < count; i++) printf("%5d %#x\n", numbers[i], numbers[i]);

  /* Large blocks are mapped or trimmed, and must be zero when they come back. */
  for (int round = 0; round < 4; round++) {
    char *block = calloc(300000, 1);
    printf("%d", block[299999] + block[150000]);
    memset(block + 1, 7, 299999);
    free(realloc(block, 400000));
  }

  char text[64], copy[64];
  for (int skew = 0; skew < 8; skew++) {
    snprintf(text, sizeof text, "%lld and %.3e, unaligned", -123456789012345LL / (skew + count), strtod("2.5e10", NULL) / (skew + 3));
    memcpy(copy + skew, text + 1, 50);
    printf("%s %zu\n", copy + skew, strlen(copy + skew));
  }

  if (!setjmp(escape)) descend(100);
  volatile double one = 1, three = 3;
  printf("%d %.12f %.12f %g %ld\n", depth, sin(one), pow(three, 0.5), exp(-three), lround(one / three * 100));
#ifndef __mips64 /* qemu 7.2 goes on rounding to nearest there */
  fesetround(FE_UPWARD);
#endif
  printf("%a %.2f %d\n", one / three, one / three, fetestexcept(FE_INEXACT) != 0);
  printf("%d %s\n", argc, argv[argc - 1]);
  return count;
}
