package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
)

// Below this many components, both programs' start-up is most of the time.
const large = 300

func (b *bench) besidePeer() error {
	// The peer reads the same archives that the mirror was built from.
	if err := os.Symlink(filepath.Join(b.data, "feeds", "osv"), filepath.Join(b.scratch, "osv-scanner")); err != nil {
		return err
	}
	fmt.Println("| Input | Components | Assay | Memory | osv-scanner | Memory | Ratio |\n|---|--:|--:|--:|--:|--:|--:|")
	var all, ofLarge []float64
	var unread []string
	root := filepath.Join(b.data, "samples", "sbom")
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		m, err := b.medians([]string{b.assay, "gate", path, "--format", "json"},
			[]string{b.peer, "scan", "source", "--offline", "--no-resolve", "--format", "json", "--lockfile", path})
		if err != nil {
			unread = append(unread, fmt.Sprintf("%s (%q)", entry.Name(), err))
			return nil
		}
		components, err := b.countComponents(path)
		ratio := float64(m[1].took) / float64(m[0].took)
		fmt.Printf("| %s | %d | %s | %s | %.0f |\n", entry.Name(), components, m[0], m[1], ratio)
		if all = append(all, ratio); components >= large {
			ofLarge = append(ofLarge, ratio)
			b.expect(m[0].megabytes < m[1].megabytes, "less memory on "+entry.Name())
		}
		return err
	})
	fmt.Printf("\nGeometric mean: %.0f on the %d inputs with %d components or more; %.0f on all %d.\n",
		geometricMean(ofLarge), len(ofLarge), large, geometricMean(all), len(all))
	for _, name := range unread {
		fmt.Println("Not assessed by both:", name)
	}
	b.expect(geometricMean(ofLarge) >= 25, "25 times as fast as osv-scanner")
	return err
}

func (b *bench) countComponents(path string) (int, error) {
	if _, err := b.once(b.assay, "gate", path, "--format", "json"); err != nil {
		return 0, err
	}
	output, err := os.Open(filepath.Join(b.scratch, "stdout"))
	if err != nil {
		return 0, err
	}
	defer output.Close()
	var report struct{ Inputs []struct{ Components int } }
	if err := json.NewDecoder(output).Decode(&report); err != nil {
		return 0, err
	}
	return report.Inputs[0].Components, nil
}

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}
