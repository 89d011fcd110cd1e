// Does what its first argument names, for the tests to record. What it prints does not depend on timing.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/rseq.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define PC(context) (((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP])
extern char __executable_start[], etext[];

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags) {
  sigaction(number, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags}, 0);
}
static void every(int microseconds) { setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, 0); }

APART unsigned long mix(unsigned long x) { return x * 6364136223846793005 + 1; }
APART unsigned long work(int rounds) {
  static unsigned long (*volatile through)(unsigned long) = mix;
  unsigned long x = 1, table[64] = {0};
  for (int i = 0; i < rounds; i++) {
    x = through(x) ^ table[x >> 58];
    if (x & 64) table[i % 64] += x;
  }
  return x;
}

// Signals land anywhere in threads that keep coming and going, and must find them in the program's code.
static _Atomic int strays, handled;
static void check_place(int number, siginfo_t *info, void *context) {
  Dl_info place;
  strays += !dladdr((void *)PC(context), &place);
  handled++;
}
static void *worker(void *result) {
  sigset_t alarm;
  sigemptyset(&alarm), sigaddset(&alarm, SIGALRM);
  pthread_sigmask(SIG_UNBLOCK, &alarm, 0);
  *(unsigned long *)result += work(100000);
  pthread_sigmask(SIG_BLOCK, &alarm, 0);
  return 0;
}
static void storm(void) {
  sigset_t alarm;
  unsigned long results[4] = {0};
  sigemptyset(&alarm), sigaddset(&alarm, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &alarm, 0);
  handle(SIGALRM, check_place, 0), every(300);
  for (int round = 0; round < 10; round++) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(threads + i, 0, worker, results + i);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
  }
  printf("%lu %d %d\n", results[0] + results[1] + results[2] + results[3], strays, handled > 0);
}

static void tick(int number, siginfo_t *info, void *context) { handled++; }
static void ticks(int microseconds) {
  // A stack for signals that lies above the function's must not be taken for its return.
  char stack[1 << 16];
  sigaltstack(&(stack_t){stack, 0, sizeof stack}, 0);
  handle(SIGALRM, tick, SA_ONSTACK), every(microseconds);
  unsigned long result = work(500000);
  every(0), printf("%lu\n", result);
}

static sigjmp_buf back;
static char *guarded;
static void fault(int number, siginfo_t *info, void *context) {
  if (info->si_addr == guarded) {
    mprotect(guarded, 4096, PROT_READ | PROT_WRITE);
    return;
  }
  printf("%d %d %llx %d\n", number, info->si_code, PC(context) - (long)__executable_start, info->si_addr == (void *)PC(context));
  siglongjmp(back, 1);
}
static void faults(void) {
  static volatile int zero;
  for (int *number = (int[]){SIGSEGV, SIGILL, SIGFPE, SIGTRAP, 0}; *number; number++) handle(*number, fault, 0);
  if (!sigsetjmp(back, 1)) *(volatile int *)8 = 1;
  if (!sigsetjmp(back, 1)) __builtin_trap();
  if (!sigsetjmp(back, 1)) zero = 100 / zero;
  if (!sigsetjmp(back, 1)) __asm__("int3");
  char *pages = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *to = pages;
  long count = 8192;
  mprotect(guarded = pages + 4096, 4096, PROT_NONE);
  __asm__ volatile("rep stosb" : "+D"(to), "+c"(count) : "a"(7) : "memory");
  printf("%d\n", pages[8191]), fflush(stdout);
  signal(SIGSEGV, SIG_DFL), setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  *(volatile int *)8 = 1;
}

// The recorder's own stops must not disturb SIGTRAP's handler or mask.
static void masks(void) {
  sigset_t all, now;
  struct sigaction action;
  handle(SIGTRAP, tick, 0), sigfillset(&all), sigprocmask(SIG_SETMASK, &all, 0);
  work(100000);
  sigprocmask(SIG_SETMASK, 0, &now), sigaction(SIGTRAP, 0, &action);
  printf("%d %d\n", sigismember(&now, SIGTRAP), action.sa_sigaction == tick);
}

static void waits(void) {
  int ends[2], poller = epoll_create(1);
  char byte;
  struct epoll_event event;
  signal(SIGALRM, SIG_IGN), every(2000);
  printf("%d %d\n", epoll_wait(poller, &event, 1, 50), usleep(20000));
  handle(SIGALRM, tick, SA_RESTART), every(2000);
  printf("%d\n", epoll_wait(poller, &event, 1, 5000) < 0 && errno == EINTR);
  if (!pipe(ends) && !fork()) usleep(20000), _exit(write(ends[1], "x", 1));
  printf("%zd\n", read(ends[0], &byte, 1));
}

static void children(void) {
  int status;
  pid_t child;
  if (!fork()) _exit(work(1000) % 100);
  wait(&status), printf("%d\n", status);
  if (!vfork()) _exit(7);
  wait(&status), printf("%d\n", status), fflush(stdout);
  posix_spawnp(&child, "echo", 0, 0, (char *[]){"echo", "spawned", 0}, environ), wait(0);
  pid_t parent = getpid();
  if (!(child = fork()))
    for (;;) usleep(30000), kill(parent, SIGCONT);
  raise(SIGSTOP), kill(child, SIGKILL), puts("continued");
}

static void *outlive(void *exec) {
  usleep(20000), printf("%lu\n", work(1000)), fflush(stdout);
  if (exec) execl("/proc/self/exe", "antics", "masks", NULL);
  return 0;
}

static void crowd(void) {
  enum { N = 600 };
  static pthread_barrier_t barrier;
  pthread_t threads[N];
  pthread_barrier_init(&barrier, 0, N);
  for (int i = 0; i < N; i++) pthread_create(threads + i, 0, (void *(*)(void *))(void *)pthread_barrier_wait, &barrier);
  for (int i = 0; i < N; i++) pthread_join(threads[i], 0);
}

APART void leaps(void) { work(10), longjmp(back, 1); }

static ucontext_t caller, coroutine;
static void yields(void) { for (;;) mix(1), swapcontext(&coroutine, &caller); }
APART void switches(void) {
  static char stack[1 << 16];
  getcontext(&coroutine), coroutine.uc_stack = (stack_t){stack, 0, sizeof stack}, makecontext(&coroutine, yields, 0);
  for (int i = 0; i < 3; i++) swapcontext(&caller, &coroutine);
}

static void libraries(void) {
  for (int i = 0; i < 3; i++) {
    void *library = dlopen("libm.so.6", RTLD_NOW);
    struct timespec now;
    printf("%f %f %d\n", ((double (*)(double))dlsym(library, "cos"))(i), ((double (*)(double))dlsym(library, "cbrt"))(i), clock_gettime(CLOCK_MONOTONIC, &now));
    dlclose(library);
  }
}

// Code is written through one mapping, and run through another.
static void aliased(void) {
  int file = memfd_create("code", 0);
  if (ftruncate(file, 4096)) return;
  char *written = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  int (*run)(void) = mmap(0, 4096, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
  for (char i = 0; i < 5; i++) memcpy(written, (char[]){0xb8, i, 0, 0, 0, 0xc3}, 6), printf("%d\n", run());
}

static void sandboxed(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  puts("before"), fflush(stdout);
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){5, rules});
  printf("%lu\n", work(100000)), fflush(stdout), printf("%lu\n", work(5));
}

static void steps(void) {
  handle(SIGTRAP, tick, 0);
  __asm__ volatile("sub $128,%rsp; pushf; orl $256,(%rsp); popf; nop; nop; pushf; andl $~256,(%rsp); popf; add $128,%rsp");
  printf("%d\n", handled);
}

// The sequence spins until the kernel aborts it, at a signal if not before.
static void restartable(void) {
  handle(SIGALRM, tick, 0), every(5000);
  if (__rseq_size)
    __asm__ volatile(".pushsection .data\n.balign 32\n0: .quad 0, 1f, 2f-1f, 3f\n.popsection\n"
                     "lea 0b(%%rip),%%rax; mov %%rax,%%fs:8(%0)\n1: jmp 1b\n2: .long 0x53053053\n3:" ::"r"(__rseq_offset) : "rax");
  puts("aborted");
}

static void *sleeps(void *poller) { return (void *)(long)epoll_wait((long)poller, &(struct epoll_event){0}, 1, 100); }
static void traced(void) {
  pthread_t sleeper;
  void *result;
  int status;
  pthread_create(&sleeper, 0, sleeps, (void *)(long)epoll_create(1)), usleep(20000);
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  pid_t parent = getpid();
  if (!fork()) _exit(ptrace(PTRACE_SEIZE, parent, 0, 0));
  wait(&status), pthread_join(sleeper, &result), printf("%d %ld\n", status, (long)result);
}

static void limited(void) {
  setrlimit(RLIMIT_AS, &(struct rlimit){200 << 20, 200 << 20});
  printf("%d\n", mmap(0, 100 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

APART void fill(char *memory) { memset(memory, 1, 8 << 20); }
static void huge(void) {
  char *memory = aligned_alloc(2 << 20, 8 << 20), line[256];
  long kibibytes = 0;
  madvise(memory, 8 << 20, MADV_HUGEPAGE), fill(memory);
  for (FILE *usage = fopen("/proc/self/smaps_rollup", "r"); usage && fgets(line, sizeof line, usage);) sscanf(line, "AnonHugePages: %ld", &kibibytes);
  printf("%lu %ld\n", (unsigned long)memory, kibibytes), free(memory);
}

int main(int count, char **words) {
  pthread_t thread;
#define ON(mode) if (!strcmp(words[1], #mode))
#define RUN(mode) ON(mode) mode()
  RUN(storm); RUN(faults); RUN(masks); RUN(waits); RUN(children); RUN(crowd); RUN(switches); RUN(libraries);
  RUN(aliased); RUN(sandboxed); RUN(steps); RUN(restartable); RUN(traced); RUN(limited); RUN(huge);
  ON(ticks) ticks(atoi(words[2]));
  ON(outlives) pthread_create(&thread, 0, outlive, 0), pthread_exit(0);
  ON(replaces) pthread_create(&thread, 0, outlive, words), pause();
  ON(leaps) if (!setjmp(back)) leaps(); else printf("%lu\n", work(1000));
}
