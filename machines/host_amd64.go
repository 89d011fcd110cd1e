package machines

import "slices"

func cpuid(leaf uint32) (eax, ebx, ecx uint32)

// HostIsVirtual reports whether this computer is known to be a virtual machine.
func HostIsVirtual() bool {
	_, _, features := cpuid(1)
	return features>>31 != 0
}

// The first four letters of each vendor's name, as CPUID leaf 0 leaves them in EBX.
const (
	vendorIntel = 0x756e6547 // Genu
	vendorAMD   = 0x68747541 // Auth
)

// hostCPU names this computer's CPU by its family and model numbers, or returns "".
func hostCPU() string {
	_, vendor, _ := cpuid(0)
	signature, _, _ := cpuid(1)
	family, model := signature>>8&0xf, signature>>4&0xf|signature>>12&0xf0
	if family == 0xf {
		family += signature >> 20 & 0xff
	}
	switch {
	case vendor == vendorIntel && family == 6:
		return intelCPU(model)
	case vendor == vendorAMD:
		return amdCPU(family, model)
	}
	return ""
}

func intelCPU(model uint32) string {
	for name, models := range map[string][]uint32{
		"sandybridge":    {0x2a, 0x2d},
		"ivybridge":      {0x3a, 0x3e},
		"haswell":        {0x3c, 0x3f, 0x45, 0x46},
		"broadwell":      {0x3d, 0x47, 0x4f, 0x56},
		"skylake":        {0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6},
		"skylake-avx512": {0x55},
		"icelake-client": {0x7d, 0x7e},
		"icelake-server": {0x6a, 0x6c},
		"tigerlake":      {0x8c, 0x8d},
		"rocketlake":     {0xa7},
		"alderlake":      {0x97, 0x9a},
		"raptorlake":     {0xb7, 0xba, 0xbf},
		"meteorlake":     {0xaa, 0xac, 0xb5},
		"arrowlake":      {0xc5, 0xc6},
		"pantherlake":    {0xcc},
		"lunarlake":      {0xbd},
		"sapphirerapids": {0x8f},
		"emeraldrapids":  {0xcf},
		"graniterapids":  {0xad, 0xae},
	} {
		if slices.Contains(models, model) {
			return name
		}
	}
	return ""
}

func amdCPU(family, model uint32) string {
	switch {
	case family == 0x15:
		return "bdver2"
	case family == 0x16:
		return "btver2"
	case family == 0x17 && model < 0x30:
		return "znver1"
	case family == 0x17:
		return "znver2"
	case family == 0x19 && (model < 0x10 || model >= 0x20 && model < 0x60):
		return "znver3"
	case family == 0x19:
		return "znver4"
	case family == 0x1a:
		return "znver5"
	}
	return ""
}
