// Reads x86-64 code in hex, one instruction's worth or more a line, and prints what Zydis says of the
// first instruction: "-" if it does not know it, or else a line of JSON for the type opinion in
// zydis_judge_test.go.
#include <Zydis/Zydis.h>
#include <stdio.h>
#include <string.h>

// number gives a general register's as in machine code, a vector register's own, or 16 for none.
static int number(ZydisRegister r) {
  if (r == ZYDIS_REGISTER_NONE || r == ZYDIS_REGISTER_RIP || r == ZYDIS_REGISTER_EIP)
    return 16;
  return ZydisRegisterGetId(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, r));
}

static int is_general(ZydisRegister r) {
  return ZydisRegisterGetClass(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, r)) == ZYDIS_REGCLASS_GPR64;
}

// print_reach ends an operand with what the test that steps programs needs besides. Other is the register of a bit
// test, or the mask of a gather: negative for a mask register.
static void print_reach(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *all, const ZydisDecodedOperand *o) {
  int index_bytes = 0, elements = 0, other = all[1].type == ZYDIS_OPERAND_TYPE_REGISTER ? number(all[1].reg.value) : 16;
  if (o->mem.type == ZYDIS_MEMOP_TYPE_VSIB) {
    const char *name = ZydisMnemonicGetString(in->mnemonic);
    index_bytes = strstr(name, "erq") ? 8 : 4;
    elements = in->avx.vector_length / 8 / (index_bytes > o->size / 8 ? index_bytes : o->size / 8);
    other = in->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ? -ZydisRegisterGetId(in->avx.mask.reg) : number(all[2].reg.value);
  }
  printf("\"Narrow\":%d,\"Repeated\":%d,\"IndexBytes\":%d,\"Elements\":%d,\"Other\":%d}", in->address_width == 32 && (o->mem.base != ZYDIS_REGISTER_RSP),
         !!(in->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)), index_bytes, elements, other);
}

int main(void) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  for (char line[80]; fgets(line, sizeof line, stdin);) {
    unsigned char code[40];
    int size = 0, used = 0, passes = 0;
    while (sscanf(line + 2 * size, "%2hhx", code + size) == 1)
      size++;
    ZydisDecodedInstruction in;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, size, &in, operands)) || in.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) {
      puts("-");
      continue;
    }
    printf("{\"Mnemonic\":\"%s\",\"Set\":\"%s\",\"Length\":%d,\"Memory\":[", ZydisMnemonicGetString(in.mnemonic), ZydisISASetGetString(in.meta.isa_set), in.length);
    const char *comma = "";
    for (const ZydisDecodedOperand *o = operands; o < operands + in.operand_count; o++) {
      if (o->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        used |= is_general(o->reg.value) << number(o->reg.value) % 16;
        passes |= o->reg.value == ZYDIS_REGISTER_RIP && o->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
      } else if (o->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        used |= is_general(o->mem.base) << number(o->mem.base) % 16 | is_general(o->mem.index) << number(o->mem.index) % 16;
        printf("%s{\"Base\":%d,\"Index\":%d,\"Scale\":%d,\"Displacement\":%ld,\"Relative\":%d,\"FS\":%d,\"Hidden\":%d,\"Bytes\":%d,\"Mode\":%d,", comma,
               number(o->mem.base), number(o->mem.index), o->mem.scale, o->mem.disp.value, o->mem.base == ZYDIS_REGISTER_RIP || o->mem.base == ZYDIS_REGISTER_EIP,
               o->mem.segment == ZYDIS_REGISTER_FS, o->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN, o->size / 8,
               o->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? 0 : !!(o->actions & ZYDIS_OPERAND_ACTION_MASK_READ) | !!(o->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) << 1);
        print_reach(&in, operands, o);
        comma = ",";
      }
    }
    printf("],\"Used\":%d,\"Passes\":%d}\n", used, passes);
  }
}
