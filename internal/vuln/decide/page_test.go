package decide

import (
	"encoding/json"
	"os"
	"slices"
	"testing"
)

// The page draws the ladder beside a shared report, where it has no server to ask.
func TestThePageShowsTheSameLadder(t *testing.T) {
	content, err := os.ReadFile("../../../web/src/views/triage/rungs.json")
	if err != nil {
		t.Fatal(err)
	}
	var shown [][3]string
	err = json.Unmarshal(content, &shown)
	if !slices.EqualFunc(ladder, shown, func(r rung, s [3]string) bool { return string(r.Decision) == s[0] && r.Rule == s[1] }) {
		t.Errorf("%v, %v", shown, err)
	}
}
