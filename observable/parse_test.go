package observable_test

import (
	"testing"

	"assay.example/assay/observable"
)

func TestParseJoinsNoWords(t *testing.T) {
	for text, want := range map[string]string{
		"evil [.] example": "evil.example", "evil (dot) example": "evil.example", "clerk [at] evil {.} example": "clerk@evil.example",
		"our site corp[.]example": "", "evil[.]example is down": "", "seen by clerk[@]evil[.]example": "", "198[.]51[.]100[.]1 2": "",
	} {
		if o, ok := observable.Parse(text); ok != (want != "") || ok && o.Value != want {
			t.Errorf("%q gives %q, %v", text, o.Value, ok)
		}
	}
	plain, _ := observable.Parse("http://evil.example/my file.exe")
	if defanged, _ := observable.Parse("hxxp://evil[.]example/my file.exe"); defanged.Value != plain.Value {
		t.Errorf("defanged, %q is %q", plain.Value, defanged.Value)
	}
}
