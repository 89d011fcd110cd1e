// Kernels for the judge tests, chosen to make clang emit many kinds of instruction and hazard.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define ID __builtin_amdgcn_workitem_id_x()
#define HAS(builtin) __has_builtin(__builtin_amdgcn_##builtin)

kernel void saxpy(global float *y, global const float *x, float a, int n) {
  for (int i = ID; i < n; i += 64) y[i] += a * x[i];
}

kernel void divide(global float *f, global double *d, global ulong *u, global int *s) {
  int i = ID;
  f[i] = f[i + 1] / f[i + 2] + __builtin_sqrtf(f[i + 3]);
  d[i] = d[i + 1] / d[i + 2] + __builtin_sqrt(d[i + 3]);
  u[i] = u[i + 1] / u[i + 2] + (u[i + 3] << (s[i + 5] & 63));
  s[i] = s[i + 1] % s[i + 2];
}

kernel void softmax(global float *x, int n) {
  float most = -1e30f, sum = 0;
  for (int i = 0; i < n; i++) most = __builtin_fmaxf(most, x[i * 64 + ID]);
#pragma unroll 4
  for (int i = 0; i < n; i++) sum += __builtin_amdgcn_exp2f(x[i * 64 + ID] - most);
  for (int i = 0; i < n; i++) x[i * 64 + ID] = __builtin_amdgcn_sinf(x[i * 64 + ID]) * __builtin_amdgcn_rcpf(sum);
}

kernel void transpose(global float4 *out, global const float4 *in, int n) {
  local float4 tile[16][17];
  for (int k = 0; k < n; k++) {
    tile[ID / 16][ID % 16] = in[k * 256 + ID];
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    out[k * 256 + ID] = tile[ID % 16][ID / 16] * tile[k & 15][3];
  }
}

kernel void histogram(global int *bins, global const uchar *data, global ulong *total, global float *mass, int n) {
  local int counts[256];
  for (int i = ID; i < n; i += 64) __atomic_fetch_add(&counts[data[i]], 1, __ATOMIC_RELAXED);
  int old = __atomic_fetch_max(&bins[ID], counts[ID], __ATOMIC_SEQ_CST);
  __atomic_fetch_add(total, (ulong)old, __ATOMIC_ACQ_REL);
  __atomic_fetch_add(mass, (float)old, __ATOMIC_RELAXED);
}

kernel void halves(global half2 *h, global half *g, global short4 *s, global char *c) {
  int i = ID;
  h[i] = h[i + 1] * h[i + 2] + (half2)(g[i], g[i * 7]) / h[i + 3];
  g[i] = (half)((float)h[i + 4].y * (float)g[i + 9] + 0.3f);
  s[i] = (s[i + 1] >> (short)3) * s[i + 2].wzyx + (short4)(c[i], c[i * 3], c[i * 5], c[i * 9]);
  c[i] = s[i + 3].y > s[i + 4].z ? c[i + 1] : s[i + 3].w >> 8;
}

kernel void branches(global int *x, global long *y, int mode) {
  int v = x[ID];
  long w = y[ID];
  while (v > 1 && w != 77) {
    switch ((v + mode) & 7) {
    case 0: v = x[v]; break;
    case 1: w += y[v] < w ? y[v + 1] : -w; break;
    case 2: if (w & 4) continue; v /= 3; break;
    case 5: y[v] = w * w; // and on
    default: v = __builtin_amdgcn_readfirstlane(v) - __builtin_popcountl(w);
    }
    v--;
  }
  y[ID] = w + v;
}

kernel void lanes(global int *x, int lane) {
  int v = x[ID];
#if __has_builtin(__builtin_amdgcn_update_dpp)
  v += __builtin_amdgcn_update_dpp(0, v, 0x111, 15, 15, false);
  v ^= __builtin_amdgcn_update_dpp(v, v * 3, 0x4e, 15, 15, true);
#endif
  v += __builtin_amdgcn_readlane(v, __builtin_amdgcn_readfirstlane(v) & 31);
  v += __builtin_amdgcn_ds_swizzle(v, 0x041f);
#if HAS(permlane16)
  if (v > lane) v = __builtin_amdgcn_permlane16(v, v + 1, lane, 0x76543210, false, false);
#endif
#if HAS(permlane16_swap)
  v += __builtin_amdgcn_permlane16_swap(v, v * 5, false, false)[1];
#endif
  __builtin_amdgcn_s_setreg(0x1801, 5);
  x[v] = __builtin_amdgcn_s_getreg(0x1801) + __builtin_amdgcn_mbcnt_lo(v, 0);
}

kernel void indexed(global float *x, int k) {
  float16 v;
  float spilled[200];
  for (int i = 0; i < 16; i++) v[i] = x[ID + 64 * i];
  for (int i = 0; i < k; i++) spilled[(int)x[i] % 200] = v[(i + ID) & 15], v[i & 15] += 1;
  x[ID] = spilled[k] + v[k & 15];
}

#ifndef __GFX6__ // which has no flat addresses
__attribute__((noinline)) float callee(float a, float *p) { return a > 0 ? *p / a : p[1]; }

kernel void caller(global float *x) {
  local float shared[64];
  shared[ID] = x[ID + 1];
  x[ID] = callee(x[ID], ID & 1 ? (float *)x : (float *)shared) + callee(x[9], (float *)x);
}
#endif

#ifndef __GFX6__
kernel void buffers(global uint4 *x, int n) {
  __amdgpu_buffer_rsrc_t r = __builtin_amdgcn_make_buffer_rsrc((void *)(x + x[ID].x), 0, n, 0);
  uint4 v = __builtin_amdgcn_raw_buffer_load_b128(r, ID * 16, 0, 0);
  for (int i = 0; i < n; i++) __builtin_amdgcn_raw_buffer_store_b128(v = v * v.yzwx + i, r, ID * 16 + i, 0, 0);
}
#endif

kernel void dots(global uint *x, global half2 *h, global float *f) {
#if HAS(udot4)
  x[ID] = 3 * __builtin_amdgcn_udot4(x[ID + 3], x[ID + 4], __builtin_amdgcn_udot4(x[ID + 1], x[ID + 2], 0, false), false);
#endif
#if HAS(fdot2)
  f[ID] = __builtin_amdgcn_fdot2(h[ID], h[ID + 1], __builtin_amdgcn_fdot2(h[ID + 2], h[ID + 3], f[ID], true), true);
  f[ID + 64] = __builtin_amdgcn_fdot2(h[ID + 7], h[ID + 1], __builtin_amdgcn_fdot2(h[ID + 8], h[ID + 3], f[ID + 3], false), false);
#endif
#if HAS(cvt_pk_fp8_f32)
  x[ID + 64] = 5 * __builtin_amdgcn_cvt_sr_fp8_f32(f[ID], x[1], __builtin_amdgcn_cvt_pk_fp8_f32(f[1], f[ID + 2], x[ID], true), 1);
#endif
}

#if HAS(mfma_f32_32x32x8f16)
kernel void gemm(global float16 *c, global float4 *d, global const half4 *a, global const half4 *b, int n) {
  float16 big = c[ID], other = 0;
  float4 small = d[ID];
  for (int k = 0; k < n; k++) {
    half4 x = a[k * 64 + ID], y = b[k * 64 + ID];
    big = __builtin_amdgcn_mfma_f32_32x32x8f16(x, y, big, 0, 0, 0);
    other = __builtin_amdgcn_mfma_f32_32x32x2f32(small.x, x.y, other, 0, 0, 0);
    if (k & 1) small = __builtin_amdgcn_mfma_f32_16x16x16f16(y, x, small * 2, 0, 0, 0);
    else small = __builtin_amdgcn_mfma_f32_4x4x1f32(x.x, y.y, small, 0, 0, 0);
  }
  c[ID] = big * other;
  d[ID] = __builtin_amdgcn_mfma_f32_4x4x4f16(a[0], b[0], big.s4567, 0, 0, 0) + small;
}
#endif

#if HAS(mfma_f64_16x16x4f64) && !defined(__gfx908__)
kernel void dgemm(global double4 *c, global double *a, int n) {
  double4 sum = c[ID];
  double corner = 0;
  for (int k = 0; k < n; k++) {
    sum = __builtin_amdgcn_mfma_f64_16x16x4f64(a[k + ID], corner, sum, 0, 0, 0);
    corner = __builtin_fma(__builtin_amdgcn_mfma_f64_4x4x4f64(a[k], a[ID], corner, 0, 0, 0), a[1], a[2]);
  }
  c[ID] = sum;
}
#endif

#ifdef WAVE32
kernel void wmma(global float8 *c, global half16 *a, int n) {
  float8 sum = c[ID];
  for (int k = 0; k < n; k++) {
#if defined(__GFX11__)
    sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a[k + ID], a[k], sum);
    sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(__builtin_astype(sum, half16), a[k], sum);
#elif defined(__gfx1200__)
    sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a[k + ID].lo, a[k].hi, sum);
    sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(__builtin_astype(sum.lo, half8), a[k].lo, sum);
#elif defined(__gfx1250__)
    sum = __builtin_amdgcn_wmma_f32_16x16x32_f16(0, a[k + ID], 0, a[k], 0, sum, 0, 0);
    sum = __builtin_amdgcn_wmma_f32_16x16x32_f16(0, __builtin_astype(sum, half16), 0, a[k], 0, sum, 0, 0) * 2;
#endif
  }
  c[ID] = sum;
}
#endif
