package testkit

import (
	"testing"
	"time"
)

// Eventually waits for something that happens in the background. Its patience is only there to end a test that has failed.
func Eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Error("it never happened")
			return
		}
	}
}
