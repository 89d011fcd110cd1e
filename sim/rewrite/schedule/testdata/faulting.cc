// A load that faults throws, and the handler sees just the work that came before it.
#include <csignal>
#include <cstdio>

__attribute__((noipa)) long partial(long *first, long *second, long x) {
  long sum = 1;
  try {
    sum = x * x + 5;
    sum ^= *first;
    sum = sum * x * 9 + 1;
    sum ^= *second;
    sum *= x + 2;
  } catch (char) {
    sum += 1000000;
  }
  return sum;
}

__attribute__((noipa)) long mix(long *p) { return p[0] * p[1] + p[2] * p[3]; }

int main() {
  struct sigaction action = {};
  action.sa_handler = [](int) { throw 'x'; };
  action.sa_flags = SA_NODEFER;
  sigaction(SIGSEGV, &action, nullptr);
  long cell = 6, sums[4];
  for (int i = 0; i < 4; i++) sums[i] = partial(i & 1 ? &cell : nullptr, i & 2 ? &cell : nullptr, i + 7);
  std::printf("%ld %ld %ld\n", sums[0], sums[1], mix(sums));
}
