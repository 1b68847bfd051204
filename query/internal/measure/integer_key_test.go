package measure

import (
	"math/big"
	"testing"
)

func FuzzIntegerKeys(f *testing.F) {
	for _, seed := range []string{"", "-", "0", "-0", "07", "7", "-7", "+7", "7a", "-9223372036854775808", "18446744073709551615", "18446744073709551616", "1844674407370955161/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		model, isInteger := new(big.Int).SetString(text, 10)
		want := isInteger && model.String() == text && model.BitLen() <= 64
		size, negative, ok := parseInteger(text)
		if ok != want || ok && textOf(string(appendIntegerKey(nil, size, negative))) != text {
			t.Errorf("%q gave %d, %t, %t", text, size, negative, ok)
		}
	})
}
