// Code whose meaning rests on more than its registers. It prints a line for each kind.
#include <fenv.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define KEPT __attribute__((noinline))
#define EACH(i, n) for (int i = 0; i < (n); i++)

static uint64_t state = 88172645463325252;
static uint64_t next(void) {
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

struct mixed { uint8_t a; int16_t b; unsigned c : 5, d : 17; float e; double f; };
uint8_t bytes[700];
int32_t words[700];
int64_t longs[700];
float floats[700];
double doubles[700];
struct mixed records[40];

static void show(const char *name, uint64_t result) {
  EACH(i, 700) {
    uint32_t f;
    uint64_t d;
    memcpy(&f, floats + i, 4), memcpy(&d, doubles + i, 8);
    result = result * 1000003 + bytes[i] + words[i] + longs[i] + f + d + (result >> 40);
  }
  printf("%s:%llx\n", name, (unsigned long long)result);
}

KEPT double variadic(int n, ...) {
  va_list list;
  va_start(list, n);
  double sum = 0;
  EACH(i, n) sum = sum * 3 + (i & 1 ? va_arg(list, double) : va_arg(list, int));
  va_end(list);
  return sum;
}

KEPT long frames(int n) {
  long total = 0;
  for (int k = 1; k < n; k += 5) {
    long local[k];
    char *more = __builtin_alloca(k + 3);
    _Alignas(64) volatile int aligned[16];
    EACH(i, k) local[i] = longs[i] ^ k, more[i] = i, aligned[i & 15] = i;
    EACH(i, k) total += local[k - 1 - i] * more[i] + aligned[0];
  }
  return total;
}

KEPT int redZone(int a, int b) {
  volatile int v[8] = {a, b, a * b, a - b, a ^ b, 5, 6, 7};
  v[a & 7] = b, v[b & 7] += a;
  return v[0] + 2 * v[1] + 3 * v[2] + 4 * v[3] + 5 * v[4] + v[5] * v[6] + v[7];
}

_Atomic long counter;
_Atomic uint8_t tiny;
KEPT long atomics(long x) {
  long seen = atomic_fetch_add(&counter, x), want = seen + x;
  seen += atomic_compare_exchange_strong(&counter, &want, x * 3) + want;
  seen ^= atomic_fetch_or_explicit(&tiny, x, memory_order_relaxed);
  atomic_store_explicit(&counter, seen, memory_order_release);
  return atomic_exchange(&tiny, seen) + atomic_load_explicit(&counter, memory_order_acquire);
}

_Thread_local long mine[4] = {1, 2, 3, 4};
static _Thread_local int own, other;
KEPT long threadLocal(long x, long y) { return (mine[x & 3] += y * x) + (own += x) * (other ^= y) + x * 5; }

// Short loops lie between a table's base and its later cases.
#define CASE(k) case k: for (int *p = words + k; p != words + k + n; p++) x = x * (k + 3) + *p; break;
KEPT int table(int which, int n, int x) {
  switch (which) { CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) case 7: return x / 7; case 8: return x >> n; case 9: return x * n; case 10: return ~x; case 11: return x - n; }
  return x;
}

KEPT long threaded(const uint8_t *code, int n) {
  static void *const ops[] = {&&add, &&mix, &&load};
  long a = 1, b = 2;
step:
  if (n-- == 0) return a + b;
  goto *ops[*code++ % 3];
add: a += b * 7; b -= 3; goto step;
mix: b ^= a >> 3; a = ~a; goto step;
load: a += longs[b & 255]; b += words[a & 255]; goto step;
}

static jmp_buf back;
KEPT void leave(int n) { if (n % 3) longjmp(back, n); }
KEPT int jumps(int x) {
  volatile int n = 0, sum = x * x;
  if (setjmp(back)) sum = sum * 3 + x;
  while (++n < 20) sum += words[n], leave(n);
  return sum;
}

KEPT double extended(int n) {
  long double a = 1, b = 0.5;
  EACH(i, n) a = a * 0.75L + doubles[i], b = b / 3 - a, words[i] += (int)a;
  return a + b;
}

KEPT uint64_t carries(int n) {
  unsigned __int128 wide = 5;
  uint64_t count = 0, sum = 0;
  EACH(i, n) {
    wide = wide * (uint64_t)longs[i] + (wide >> (bytes[i] & 127)) - longs[i + 1];
    count += __builtin_add_overflow(sum, (uint64_t)wide, &sum) + __builtin_popcountll(sum) + __builtin_ctzll(sum | 256);
    bytes[i] = (uint8_t)(bytes[i] << 3 | bytes[i] >> 5) + (uint8_t)(sum >> 8) / (bytes[i + 1] | 1);
    count ^= __builtin_bswap32(words[i]) + (sum << (i & 63) | sum >> (-i & 63)) + (words[i] < longs[i] ? i : -count);
  }
  return count + sum + (wide >> 64);
}

KEPT double rounding(volatile double *p) {
  fesetround(FE_UPWARD);
  p[2] = p[0] / p[1], p[3] = (float)p[0];
  fesetround(FE_DOWNWARD);
  p[4] = p[0] / p[1], p[5] = (float)p[0];
  fesetround(FE_TONEAREST);
  return p[2] - p[4];
}

KEPT void overlapping(int *to, const int *from, long n) { for (long i = 0; i < n; i++) to[i] = from[i] * 3 + from[i + 1]; }
KEPT void backwards(int64_t *p, unsigned n) { while (n--) p[n + 1] += p[n] >> 2; }
KEPT void strided(double *p, int n) { for (int i = 0; i < n; i += 3) p[i] = p[i + 31] * 0.5 + p[i + 64]; }
KEPT void distant(int64_t *p, int64_t *end) { do p[0] += p[255], p[63] ^= p[62] + p[64]; while (++p < end); }
KEPT void axpy(float *restrict y, const float *restrict x, int n) { EACH(i, n) y[i] = y[i] * 0.5f + x[i]; }
KEPT void pixels(uint8_t *restrict p, const int *restrict q, int n) { EACH(i, n) p[3 * i] = p[3 * i + 1] + q[i], p[3 * i + 2] ^= q[i] >> 9; }
KEPT void masked(int *restrict p, const uint8_t *restrict at, int n) { EACH(i, n) if (p[i] > 0) p[i] = words[400 + at[i]] / 3; }
KEPT long widening(const uint8_t *a, const int *b, int n) { long sum = 0; EACH(i, n) sum += (long)a[i] * b[i]; return sum; }
KEPT int length(const uint8_t *p) { int n = 0; while (*p++ & 31) n++; return n; }

KEPT struct mixed shuffled(struct mixed m, struct mixed *p) {
  p[1] = p[0], p[0].c = m.d, p[0].d += m.a, p[2].e = m.f, m.f = p[1].e, m.b = p[1].c - m.b;
  memmove((char *)p + 50, (char *)p + 47, 1), m.a += p[2].a;
  return m;
}

KEPT _Complex double product(_Complex double a, _Complex double b) { return a * b + a; }
KEPT long many(long a, long b, long c, long d, long e, long f, long g, long h, long i, double x, long j) {
  return a > 3 ? many(a / 2, c, d * 3, e, f ^ b, g, h + a, i, j, x * 1.5, b) + c : a + b * c - d * e + f * g - h * i + j + (long)x;
}

// Callers of these keep values in registers that are usually the callee's to overwrite.
static KEPT long leaf(long x) { return words[x & 63] * x + (words[x & 31] ^ x) * words[x & 15]; }
#if defined __x86_64__
#define THRIFTY __attribute__((ms_abi))
#elif defined __aarch64__
#define THRIFTY __attribute__((aarch64_vector_pcs))
#else
#define THRIFTY
#endif
#define STEP(k) p[k] = p[k + 1] * 0.25 + p[k + 2], q[k] = q[k + 1] * 5 + 1;
THRIFTY KEPT void thrifty(double *p, int64_t *q) { STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) }
THRIFTY void (*volatile indirect)(double *, int64_t *) = thrifty;
#define TEN(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9)
#define HOLD(k) double d##k = doubles[k], e##k = doubles[k + 10]; long l##k = longs[k];
#define USE(k) doubles[k + 20] = d##k - e##k, longs[k + 20] ^= l##k;
KEPT void holding(long x) {
  { TEN(HOLD) indirect(doubles, longs); TEN(USE) }
  { TEN(HOLD) longs[0] = leaf(x) + leaf(l3); TEN(USE) }
}

int main(void) {
  EACH(i, 700) bytes[i] = next(), words[i] = next(), longs[i] = next(), floats[i] = next() % 999 / 7.f, doubles[i] = next() % 9999 / 13.;
  uint64_t sum = 0;
  show("variadic", variadic(9, 1, 2., 3, 4., 5, 6., 7, 8., 9));
  show("frames", frames(40) + redZone(next(), next()));
  EACH(i, 9) sum = sum * 3 + atomics(longs[i]) + threadLocal(words[i], i);
  show("shared", sum);
  EACH(i, 130) sum = sum * 3 + table(i % 13, i / 13, sum);
  show("table", sum + threaded(bytes, 200));
  show("jumps", jumps(7));
  show("extended", (int64_t)extended(50));
  show("carries", carries(90));
  show("rounding", rounding(doubles + 100) * 1e18);
  for (int n = 0; n < 80; n += 1 + n / 10) {
    overlapping(words + 1, words, n), backwards(longs, n), strided(doubles, n), distant(longs, longs + n), axpy(floats, floats + 300, n);
    pixels(bytes, words, n), masked(words + 100, bytes, n), sum += widening(bytes, words, n) + length(bytes + n);
  }
  show("loops", sum);
  EACH(i, 30) {
    records[i + 3] = shuffled((struct mixed){i, words[i], i, sum, floats[i], doubles[i]}, records + i);
    sum = sum * 7 + records[i].a + records[i].b + records[i].c + records[i].d + (int)records[i].e;
  }
  show("records", sum);
  show("arguments", many(99, 2, 3, 4, 5, 6, 7, 8, 9, 1.5, 10) + (long)__imag__ product(doubles[3] + 2.i, doubles[4] - 1.i));
  holding(sum);
  show("conventions", 0);
}
