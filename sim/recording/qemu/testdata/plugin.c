// A plugin for qemu that lists each instruction's address, and after it those of the bytes that qemu
// really loaded and stored. It declares the little of qemu's interface that it uses.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

int qemu_plugin_version = VERSION;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t, void (*)(uint64_t, void *));
void qemu_plugin_register_atexit_cb(uint64_t, void (*)(uint64_t, void *), void *);
size_t qemu_plugin_tb_n_insns(void *);
void *qemu_plugin_tb_get_insn(void *, size_t);
uint64_t qemu_plugin_insn_vaddr(void *);
void qemu_plugin_register_vcpu_insn_exec_cb(void *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_vcpu_mem_cb(void *, void (*)(unsigned, uint32_t, uint64_t, void *), int, int, void *);
unsigned qemu_plugin_mem_size_shift(uint32_t);
bool qemu_plugin_mem_is_store(uint32_t);

static FILE *out;
static void ran(unsigned cpu, void *pc) { fprintf(out, "\n%lx", (uint64_t)pc); }
static void touched(unsigned cpu, uint32_t how, uint64_t address, void *unused) {
  fprintf(out, " %lx %x %d", address, 1 << qemu_plugin_mem_size_shift(how), 1 + qemu_plugin_mem_is_store(how));
}
static void translated(uint64_t id, void *block) {
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
    void *in = qemu_plugin_tb_get_insn(block, i);
    qemu_plugin_register_vcpu_insn_exec_cb(in, ran, 0, (void *)qemu_plugin_insn_vaddr(in));
    qemu_plugin_register_vcpu_mem_cb(in, touched, 0, 3, NULL);
  }
}
static void ended(uint64_t id, void *unused) { fclose(out); }
int qemu_plugin_install(uint64_t id, void *info, int count, char **arguments) {
  out = fopen("touched", "w");
  qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
  qemu_plugin_register_atexit_cb(id, ended, NULL);
  return 0;
}
