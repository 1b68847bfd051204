package source

import (
	"strings"
	"testing"
)

func TestAdviceKeepsWhatLettersMean(t *testing.T) {
	for text, want := range map[string]string{"20.00 Cr": "signed amount", "20 H": "signed amount", "Amount": "header is repeated", "20 p": "if the letters only remark"} {
		if _, err := new(Notation).ParseNumber("Amount", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}
