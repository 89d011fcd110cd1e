top: addi sp, sp, -32
sd ra, 24(sp)
addi a0, sp, 8
li a0, -2048
lui a0, 0xfffff
auipc t1, 0x12345
mv s1, a0
sext.w a0, a1
seqz a0, a1
zext.b t0, t1
slliw t0, t1, 31
lbu a0, 1(a1)
lw t0, -4(t6)
sh t0, 2047(t6)
fld fa0, 8(a0)
beqz a0, top
bgeu t0, t1, top
j top
jal .+0x80000
jalr a5
jalr t0, 16(t1)
mulhsu a0, a1, a2
lr.d.aq a0, (a1)
amoadd.w.aqrl a0, a1, (a2)
fence rw, w
pause
frflags a0
csrr a0, vlenb
fmadd.d fa0, fa1, fa2, fa3
fcvt.w.s a0, fa0, rtz
fmv.d fs11, ft3
fadd.h fa0, fa1, fa2
sh2add.uw a0, a1, a2
clz a0, a1
bseti a0, a1, 40
czero.eqz a0, a1, a2
prefetch.r 64(a0)
vsetvli t0, a0, e32, m4, ta, mu
vle32.v v8, (a0), v0.t
vluxei16.v v8, (a0), v4
vfmacc.vf v8, fa0, v16
vmclr.m v7
ecall
ret
