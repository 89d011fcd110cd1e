top: paciasp
bti c
stp x29, x30, [sp, #-32]!
mov x29, sp
add x0, x1, #0
add x0, sp, #1, lsl #12
add x0, x1, w2, sxtw #2
cmp w3, w4
mov x1, xzr
mov w0, #-2
mov x0, #0x12340000
mov x0, #0x5555555555555555
movk x0, #0xbeef, lsl #48
and w0, w1, #0xff00ff00
lsl x0, x1, #3
ubfx w0, w1, #4, #9
bfi x0, x1, #8, #16
ror x0, x1, #13
cinc w0, w7, ne
csinc w0, w7, w8, ne
cset x0, hi
ccmp x0, #3, #4, lt
mul x0, x1, x2
ldr x0, [x1]
ldr q31, [x1, #65520]
ldrsh w0, [x1, x2, lsl #1]
ldur d0, [x1, #-3]
ldrb w0, [x1], #1
ldr x3, top
adr x0, top
.inst 0xf0ffffe0
b.le top
tbnz x3, #40, .+0x100
cbz w0, .-0x10000
bl .+0x4000000
blraa x1, x2
ldaxr x0, [x1]
ldaddal w0, w1, [x2]
casp x0, x1, x2, x3, [x4]
prfm pldl1keep, [x0, #64]
dc zva, x3
dmb ish
mrs x0, tpidr_el0
irg x0, sp
stg x0, [x0, #16]
fmov d0, #-1.25
fmadd h0, h1, h2, h3
fcvtzs w0, s1
movi v0.2d, #0xff00ff00ff00ff00
mov v3.16b, v29.16b
mov w0, v1.s[3]
fmla v0.4s, v1.4s, v17.s[2]
sdot v0.4s, v1.16b, v2.16b
ld4 { v30.8h, v31.8h, v0.8h, v1.8h }, [x0], #64
aese v0.16b, v1.16b
whilelo p1.s, x0, x1
ld1w { z0.s }, p1/z, [x0, z1.s, uxtw #2]
st1b { z5.b }, p7, [x0, #-1, mul vl]
fmla z0.d, p0/m, z1.d, z2.d
cntb x5
retaa
ret
