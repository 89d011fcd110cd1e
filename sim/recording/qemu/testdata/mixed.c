// Many ways of addressing memory, through the C library too.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int order(const void *a, const void *b) { return *(int *)a - *(int *)b; }
int numbers[300];
short narrow[300];
char text[5000], copy[5000];

int main(int count, char **arguments) {
  for (unsigned i = 0; i < 300; i++) numbers[i * i % 300] += i * count;
  qsort(numbers, 300, sizeof *numbers, order);
  for (int i = 0; i < 300; i++) narrow[i] = numbers[i] + narrow[299 - i] * count;
  for (int i = 0; i < 100; i++) __atomic_fetch_add(&numbers[i], 1, __ATOMIC_SEQ_CST), __builtin_prefetch(text + i);
  for (int size = 1; size < 5000; size *= 3) memset(text, count - 1, size), memcpy(copy + 1, text, size);
  snprintf(text, sizeof text, "%g %s", pow(numbers[99], 0.3), getenv("HOME") ? "a" : "b");
#ifdef __riscv_vector
  __asm__ volatile("vsetvli t0, %1, e16, m2, ta, ma; vle16.v v8, (%0); vsetivli zero, 3, e32, mf2, ta, ma; vsseg2e32.v v8, (%0);"
                   "vsetvli t0, zero, e8, m1, ta, ma; vlse8.v v8, (%0), %1; vsm.v v8, (%0); vl2re8.v v8, (%0)" ::"r"(copy), "r"(11) : "t0", "memory");
#endif
  return strlen(text) + narrow[7] < 0;
}
