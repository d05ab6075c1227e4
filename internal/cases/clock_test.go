package cases

import (
	"testing"
	"time"
)

func TestATimeWithNoDateIsInTheLastDay(t *testing.T) {
	now := time.Date(2030, 1, 31, 10, 0, 0, 0, time.UTC)
	for clock, want := range map[string]string{
		"09:14": "01-31 09:14", "9:14": "01-31 09:14", " 10:00:00 ": "01-31 10:00", "23:50": "01-30 23:50", "11:00+02:00": "01-31 09:00",
		"23:30-11:00": "01-30 10:30", "00:10+14:00": "01-30 10:10", "": "", "noon": "", "25:00": "", "2030-01-31 09:14": "",
	} {
		if at, ok := lastOccurrence(clock, now); ok != (want != "") || ok && at.Format("01-02 15:04") != want {
			t.Errorf("%q: %v, %v", clock, at, ok)
		}
	}
}
