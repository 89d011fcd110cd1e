/* Runs and nests of rare conditions. The input says how rare: one record in so many is odd. */
int printf(const char *, ...), scanf(const char *, ...);

struct record { int flags, value, limit; struct record *link; } records[400];
int notes;

#define KERNEL __attribute__((noinline)) int
#define EACH(r) for (struct record *r = first; r != first + n; r++)
#define NOTE(k) (*(volatile int *)&notes += (k))

KERNEL run(struct record *first, int n) {
  int sum = 0;
  EACH(r) {
    if (r->flags & 1) NOTE(1);
    sum += r->value;
    if (r->value > r->limit) NOTE(20);
    sum ^= 9;
    if (r->flags & 4) NOTE(300);
  }
  return sum;
}

KERNEL nest(struct record *first, int n) {
  int sum = 0;
  EACH(r) {
    int flags = r->flags, value = r->value;
    if (!(flags & 1)) {
      sum += 3;
      if (value >= 0) {
        sum ^= value;
        if (!(flags & 8)) sum += value >> 1; else NOTE(7);
      } else NOTE(50);
    } else NOTE(900);
  }
  return sum;
}

KERNEL stores(struct record *first, int n) {
  int sum = 0;
  EACH(r) {
    int flags = r->flags;
    if (flags & 1) NOTE(2);
    if (flags & 2) NOTE(30), r->limit = -1;
    r->link->limit++;
    if (r->limit < 0) NOTE(400);
    if (flags & 4) return -sum;
    sum += r->value;
  }
  return sum;
}

int main(void) {
  int every = 0;
  scanf("%d", &every);
  for (int i = 0; i < 400; i++) {
    records[i] = (struct record){0, i, 1000, &records[i * 7 % 400]};
    if (i % every == every - 1) records[i].flags = i & (i > 390 ? 15 : 11), records[i].value = (i % 3 - 1) * 5000;
  }
  for (int pass = 0; pass < 3; pass++) printf("%d %d %d ", run(records, 400), nest(records, 400), stores(records, 400));
  printf("%d\n", notes);
  return 0;
}
