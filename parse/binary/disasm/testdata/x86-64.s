top: endbr64
pushq %r12
movb %ah, %bl
movb %sil, -1(%rbp)
movzbl %dh, %eax
movw $0xfffe, 8(%rsp)
addl $-256, %eax
addq $-256, %rcx
andl $-16, %edx
movabsq $0x8877665544332211, %r9
movabsb 0x1122334455667788, %al
imulq $1000, -0x200(%r13,%r12,8), %r15
leaq (,%rax,4), %rdx
leal 1(%eax,%r9d), %ecx
movq %fs:0x28, %rax
cmpb $0, -0x10(%rip)
nopw %cs:(%rax,%rax)
jne top
jne .+0x1000
call .-0x100000
call *8(%rax)
notrack jmp *%rdx
lock cmpxchgq %rsi, (%rdi)
lock cmpxchg16b (%r8)
rep movsb
rep stosq
repne scasb
rep ret
pause
enter $0x1234, $5
xchgq %rax, %r8
shlq %rdx
sarw %cl, %si
tzcntw %ax, %bx
crc32b %ah, %eax
adcxq %r8, %r9
adoxq (%rsi), %r10
mulxq %rcx, %rax, %rbx
rorxl $7, %ebx, %ecx
blsrq %rdi, %rax
rdpkru
xsavec 0x40(%rsp)
syscall
fldt 16(%rsp)
fsubrp %st, %st(3)
paddb %mm1, %mm7
cmpltps %xmm9, %xmm1
pshufd $0xe4, (%rax), %xmm15
pclmulqdq $0x11, %xmm1, %xmm2
sha256rnds2 %xmm0, %xmm1, %xmm2
vzeroupper
vfmadd231pd 32(%rsi), %ymm14, %ymm3
vfmaddsd %xmm1, %xmm2, %xmm3, %xmm4
vpblendvb %ymm12, (%rdi), %ymm2, %ymm3
vpgatherdd %ymm1, (%rax,%ymm4,4), %ymm2
vprotd $3, %xmm1, %xmm2
kmovq %k3, %rax
vmovdqu8 -0x80(%rsi), %zmm31 {%k7} {z}
vmovdqu64 %ymm17, 1(%rdi)
vaddps 8(%rax){1to16}, %zmm1, %zmm2
vaddpd {rz-sae}, %zmm1, %zmm2, %zmm3
vpcmpltub %zmm16, %zmm17, %k1 {%k2}
vpternlogd $0x96, %zmm1, %zmm2, %zmm3
vscatterqpd %zmm1, 16(%rax,%zmm20,8) {%k1}
vaddph %zmm1, %zmm2, %zmm3
ret
