package program

import (
	"testing"

	"github.com/pipescope/pipescope/parse/binary/symbol"
)

func TestASymbolAnswersToItsOwnNameOnly(t *testing.T) {
	for _, label := range []string{
		"_dot", "dot@@V1", "main.dot", "main.(*T).dot", "_Z3dotPfi", "__Z3dotPfi", "_ZL3dotPfi", "_ZNK2ns3VecIfE3dotEv",
		"_ZN2ns3dotIfEET_RKSt6vectorIS1_SaIS1_EES6_", "_ZN1r3dot17h0aa2b669512e17f3E", "r::dot::h0aa2b669512e17f3",
		"_RNvCs1234_1r3dot", "_Z3dotB5cxx11v", "_Z3dotPfi@@V1", "_Z3dotPfi.constprop.0", "_ZN12_GLOBAL__N_13dotEi", "_ZN2ns3VecISt4pairIiNS_3sumEEE3dotEv",
		"?dot@ns@@YAMPEAMH@Z", "??$dot@M@ns@@YAMPEAM@Z", "(anonymous namespace)::dot(int)",
		"example.com/k.dot[go.shape.[]int]", "k.(*T[go.shape.func(sum) int]).dot",
		"float ns::dot<std::pair<int, ns::sum>>(std::vector<float> const&)",
	} {
		if !answersTo(label, symbol.Parse("dot")) || answersTo(label, symbol.Parse("ot")) || answersTo(label, symbol.Parse("sum")) || answersTo(label, symbol.Parse("ns")) {
			t.Errorf("%s is taken for %s", label, plainName(label))
		}
	}
}

func TestWhatOnlyMentionsAFunctionDoesNotAnswerToIt(t *testing.T) {
	for _, label := range []string{"_ZZ3dotvENKUlvE_clEv", "_ZThn8_N2ns3dotEv", "_ZN3dotplERKS_", "_Z3sum3dot", "_Z9dot"} {
		if answersTo(label, symbol.Parse("dot")) {
			t.Errorf("%s is taken for %s", label, plainName(label))
		}
	}
}
