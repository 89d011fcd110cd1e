// The compiler turns triple into a step of the loop, and lists no code of its own for it.
static inline int triple(int x) { return x * 3 + 1; }

int main(int count, char **words) {
  long sum = 0;
  for (int i = 0; i < 1000 * count; i++) sum += triple(i) ^ sum >> 3;
  return sum == 1;
}
