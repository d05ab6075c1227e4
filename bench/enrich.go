package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"assay.example/assay/internal/app"
	"assay.example/assay/internal/config"
	"assay.example/assay/internal/toolset"
)

const cachedAnswers = 2000

// enrichment fills a cache from a stand-in for VirusTotal, and times hits in a running process.
func (b *bench) enrichment() error {
	standIn := b.startStandIn(nil)
	defer standIn.Close()
	cfg, err := config.Load(map[string]string{
		"home": filepath.Join(b.scratch, "enrichment"), "feed_gateway": standIn.URL,
		"virustotal_key": "benchmark-key", "virustotal_quota": "off",
	}, func(string) string { return "" }, app.Services()...)
	if err != nil {
		return err
	}
	a := app.New(cfg, os.Stderr)
	defer a.Close()
	if _, err := timeLookUps(a, false); err != nil {
		return err
	}
	hits, err := timeLookUps(a, true)
	if err != nil {
		return err
	}
	slices.Sort(hits)
	median, slow := hits[len(hits)/2], hits[len(hits)*99/100]
	fmt.Printf("| Cached answers | Median hit | 99th percentile |\n|--:|--:|--:|\n| %d | %.2f ms | %.2f ms |\n", len(hits), median.Seconds()*1000, slow.Seconds()*1000)
	b.expect(slow < 5*time.Millisecond, "a hit in the enrichment cache in under 5 ms")
	return nil
}

// timeLookUps calls the tool once for each address, from JSON to JSON.
func timeLookUps(a *app.App, cached bool) ([]time.Duration, error) {
	lookUp, err := a.Tools().Find("virustotal_lookup")
	if err != nil {
		return nil, err
	}
	times := make([]time.Duration, cachedAnswers)
	for i := range times {
		started := time.Now()
		result, err := lookUp.Call(context.Background(), fmt.Appendf(nil, `{"value": "2001:db8::%x"}`, i+1))
		if times[i] = time.Since(started); err != nil {
			return nil, err
		}
		if r, ok := result.Value.(*toolset.ProviderResult); !ok || !r.Answered() || r.Cached != cached {
			return nil, errors.New("unexpected result: " + string(result.JSON))
		}
	}
	return times, nil
}
