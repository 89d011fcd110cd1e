// Things that programs do around a call. The argument chooses one.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

static volatile long cells[1000], ticks;
static std::jmp_buf back;
static void spin(long count) { for (long i = 0; i < count; i++) asm volatile(""); }
__attribute__((noipa)) void fill() { for (long i = 0; i < 1000; i++) cells[i * 7 % 1000] = i; }

extern "C" __attribute__((noipa)) long work(int how) {
  fill();
  if (how == 'j') std::longjmp(back, 1);
  if (how == 'x') throw 1;
  if (how == 's') for (ualarm(1000, 1000); ticks < 3;) {}
  if (how == 'f' && fork() == 0) _exit(0);
  if (how == 'r') return work(0) + 1;
  return cells[5];
}

int main(int, char **arguments) {
  std::string habit = arguments[1];
  std::signal(SIGALRM, [](int) { ticks = ticks + 1; });
  if (habit == "late") spin(10000000);
  if (habit == "child" && fork() == 0) return spin(1000000), 0;
  if (habit == "child") wait(nullptr), spin(10000);
  if (habit == "descriptor") dup2(1, 3), dup2(1, 4);
  if (habit == "thread") {
    std::thread other([] { spin(100000); }), worker([] { work(0); });
    other.join(), worker.join();
  } else if (habit == "jump") {
    if (!setjmp(back)) work('j');
  } else {
    try { work(habit == "exception" ? 'x' : habit == "signal" ? 's' : habit == "fork" ? 'f' : habit == "recursion" ? 'r' : 0); } catch (int) {}
  }
  ualarm(0, 0), spin(1000000);
  std::printf("%c %p\n", std::getchar(), (void *)cells), std::fflush(stdout);
  if (habit == "crash") std::raise(SIGUSR1);
  return 7;
}
