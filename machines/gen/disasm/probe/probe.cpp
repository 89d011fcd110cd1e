// The probe is LLVM's disassembler, set up as llvm-objdump does.
//
//   probe TRIPLE FEATURES
//
// A request is a count in 4 bytes, an address in 8, and then 16 bytes for each instruction. The
// answer has a line for each: "OPCODE LENGTH TEXT", or nothing if LLVM does not know it.

#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/raw_ostream.h"
#include <array>
#include <cstdio>

using namespace llvm;

int main(int, char **arguments) {
  InitializeAllTargetInfos();
  InitializeAllTargetMCs();
  InitializeAllDisassemblers();
  Triple triple(arguments[1]);
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  MCSubtargetInfo *cpu = target->createMCSubtargetInfo(triple, "", arguments[2]);
  MCRegisterInfo *regs = target->createMCRegInfo(triple);
  MCTargetOptions options;
  MCAsmInfo *asmInfo = target->createMCAsmInfo(*regs, triple, options);
  MCContext context(triple, asmInfo, regs, cpu);
  MCDisassembler *disassembler = target->createMCDisassembler(*cpu, context);
  MCInstPrinter *printer = target->createMCInstPrinter(triple, 0, *asmInfo, *target->createMCInstrInfo(), *regs);
  printer->setPrintImmHex(true);
  printer->setPrintBranchImmAsAddress(true);

  uint32_t count;
  uint64_t address;
  while (fread(&count, sizeof count, 1, stdin) && fread(&address, sizeof address, 1, stdin)) {
    std::vector<std::array<uint8_t, 16>> requests(count);
    if (fread(requests.data(), sizeof requests[0], count, stdin) != count)
      return 1;
    for (const auto &code : requests) {
      MCInst inst;
      uint64_t length;
      if (disassembler->getInstruction(inst, length, code, address, nulls()) != MCDisassembler::Fail) {
        std::string text;
        raw_string_ostream out(text);
        printer->printInst(&inst, triple.isX86() ? address + length : address, "", *cpu, out);
        std::replace(text.begin(), text.end(), '\n', ' ');
        outs() << inst.getOpcode() << ' ' << length << ' ' << text;
      }
      outs() << '\n';
    }
    outs().flush();
  }
}
