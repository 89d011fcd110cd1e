// Reads x86-64 encodings in hex, one a line, and prints what Zydis says each does: a line of
// JSON for the type opinion in zydis_judge_test.go, or null if Zydis does not know it.
#include <Zydis/Zydis.h>
#include <stdio.h>

static const char *truth(int value) { return value ? "true" : "false"; }

static void print_operand(const ZydisDecodedOperand *o) {
  int memory = o->type == ZYDIS_OPERAND_TYPE_MEMORY;
  int accessed = !memory || o->mem.type != ZYDIS_MEMOP_TYPE_AGEN;
  printf("{\"Reads\":%s,\"Writes\":%s,\"Sometimes\":%s,\"Bits\":%d,", truth(accessed && o->actions & ZYDIS_OPERAND_ACTION_MASK_READ),
         truth(o->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE), truth(o->actions & ZYDIS_OPERAND_ACTION_CONDWRITE), o->size);
  if (memory)
    printf("\"Base\":\"%s\",\"Index\":\"%s\"},", ZydisRegisterGetString(o->mem.base), ZydisRegisterGetString(o->mem.index));
  else
    printf("\"Register\":\"%s\"},", ZydisRegisterGetString(o->reg.value));
}

int main(void) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  for (char line[64]; fgets(line, sizeof line, stdin);) {
    unsigned char code[32];
    int size = 0;
    while (sscanf(line + 2 * size, "%2hhx", code + size) == 1)
      size++;
    ZydisDecodedInstruction in;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, size, &in, operands)) || in.length != size) {
      puts("null");
      continue;
    }
    const ZydisAccessedFlags *flags = in.cpu_flags;
    printf("{\"Mnemonic\":\"%s\",\"Privileged\":%s,\"Tested\":%u,\"Changed\":%u,\"Operands\":[", ZydisMnemonicGetString(in.mnemonic),
           truth(!!(in.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED)), flags->tested, flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
    for (const ZydisDecodedOperand *o = operands; o < operands + in.operand_count; o++) {
      int unmasked = o->encoding == ZYDIS_OPERAND_ENCODING_MASK && o->reg.value == ZYDIS_REGISTER_K0;
      if (o->type == ZYDIS_OPERAND_TYPE_MEMORY || (o->type == ZYDIS_OPERAND_TYPE_REGISTER && !unmasked))
        print_operand(o);
    }
    puts("{}]}");
  }
}
