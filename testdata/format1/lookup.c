// The program of lookup.rec, which is frozen: every later release must open it. It was made by
//   gcc -O2 -g lookup.c && pipescope record --function lookup -o lookup.rec -- ./a.out
#include <stdlib.h>

enum { COUNT = 2000 };
static int keys[COUNT];
volatile int found;

__attribute__((noipa)) static void take(int key) { found = key; }

__attribute__((noipa)) void lookup(void) {
  for (int i = 0; i < COUNT; i++)
    if (keys[i] & 64)
      take(keys[i]);
}

int main(void) {
  for (int i = 0; i < COUNT; i++)
    keys[i] = rand();
  lookup();
}
