package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

func (b *bench) commands() error {
	fmt.Println("| Command | Time | Memory |\n|---|--:|--:|")
	sync, err := b.once(b.assay, "sync", "--from", filepath.Join(b.data, "feeds"))
	if err != nil {
		return err
	}
	fmt.Printf("| `sync --from FEEDS` | %s |\n", sync)
	b.expect(sync.took < 30*time.Second && sync.megabytes < 400, "a sync in under 30 s and 400 MB")
	for i, args := range [][]string{
		{"triage", "CVE-2021-44228"},
		{"triage", "pkg:maven/org.apache.logging.log4j/log4j-core@2.14.1"},
		{"triage", "Apache 2.4.49"},
		{"ask", "What tools does APT41 use?"},
		{"call", "kev_check", `{"ids":["CVE-2021-44228"]}`},
		{"call", "cve_semantic_search", `{"query":"heartbeat memory disclosure"}`},
	} {
		m, err := b.medians(append([]string{b.assay}, args...))
		if err != nil {
			return err
		}
		fmt.Printf("| `%s` | %s |\n", strings.Join(args, " "), m[0])
		b.expect(i > 0 || m[0].took < 30*time.Millisecond, "one CVE in under 30 ms")
	}
	return nil
}
