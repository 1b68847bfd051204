package measure

import (
	"math"
	"math/big"
	"testing"

	"github.com/marrow-olap/marrow/decimal"
	"github.com/marrow-olap/marrow/internal/kernel/dictionary"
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

func TestIntegersHaveTheIDsOfTheirTexts(t *testing.T) {
	r := identityReader{Identity: &Identity{}}
	var w identityWorker
	r.readIntegers(&w, []int64{7}, false) // so that small ones are their own ids
	for _, c := range []struct {
		word     int64
		unsigned bool
		text     string
	}{
		{7, true, "7"}, {-7, false, "-7"}, {-7, true, "18446744073709551609"}, {decimal.EmptyInt, false, ""},
		{math.MaxInt64, false, "9223372036854775807"}, {-math.MaxInt64, false, "-9223372036854775807"},
	} {
		ids, omits := r.readIntegers(&w, []int64{c.word}, c.unsigned)
		id := ids[0]
		ids, _ = r.readSpelled(&w, dictionary.Keys{Data: []byte(c.text), Spans: []dictionary.Span{{End: uint32(len(c.text))}}})
		if ids[0] != id || omits != (c.text == "") {
			t.Errorf("%q has the id %d as an integer, and %d as a text", c.text, id, ids[0])
		}
	}
	if size := r.others.size(); size != 4 {
		t.Errorf("%d values were numbered", size)
	}
}
