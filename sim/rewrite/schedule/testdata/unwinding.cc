// Exceptions pass through frames that hold values in saved registers and on the stack.
#include <cstdio>

static long trace;
struct Guard {
  long a, b;
  ~Guard() { trace = trace * 31 + a * b; }
};

// A constructor is called by an alias, and gcc keeps values in the registers that it leaves alone.
struct Products {
  long a, b, c;
  __attribute__((noinline)) Products(const long *__restrict p);
};
Products::Products(const long *__restrict p) { a = p[0] * p[3] + 1, b = p[1] * p[4] + 2, c = p[2] * p[5] + 3; }

__attribute__((noinline)) long spread(long *p, long u, long v, long w, long x, long y) {
  Products s(p);
  return s.a * u + s.b * v + s.c * w + (s.a ^ x) + (s.b ^ y);
}

__attribute__((noinline)) long risky(long x, double y) {
  if (x % 5 == 3) throw x + (long)y;
  if (x % 7 == 2) throw y * 3;
  return x * 3 + 1;
}

__attribute__((noinline)) long nested(long x, long depth, long *out) {
  Guard guard{x * 7, depth + 3};
  long kept = x ^ depth << 4, local[depth + 1];
  for (long i = 0; i <= depth; i++) local[i] = out[i] * x + i;
  try {
    kept += risky(x + depth, kept * 0.5);
    guard.a += kept;
    return depth ? nested(kept % 1000, depth - 1, out) + local[depth] : kept;
  } catch (double y) {
    out[depth] += kept + local[0];
    if (kept & 1) throw;
    return y + guard.a;
  }
}

int main() {
  long out[8] = {1, 2, 3}, sum = 0;
  for (long i = 0; i < 200; i++) {
    try {
      sum += nested(i, i % 8, out) + spread(out, i, sum, i * 3, trace, i + 9);
    } catch (long x) {
      sum = sum * 3 + x + i;
    } catch (...) {
      sum ^= out[i % 8];
    }
  }
  std::printf("%lx %lx\n", sum, trace);
}
