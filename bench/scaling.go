package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func (b *bench) scaling() error {
	fmt.Println("| Components | Time | Memory |\n|--:|--:|--:|")
	var perComponent []float64
	for _, n := range []int{5000, 12500, 25000, 50000} {
		path := filepath.Join(b.scratch, "generated.json")
		if err := writeSBOM(path, n); err != nil {
			return err
		}
		m, err := b.medians([]string{b.assay, "gate", path, "--format", "json"})
		if err != nil {
			return err
		}
		fmt.Printf("| %d | %s |\n", n, m[0])
		perComponent = append(perComponent, float64(m[0].took)/float64(n))
	}
	b.expect(perComponent[len(perComponent)-1] < 1.5*perComponent[0], "time that is linear in the components")
	return nil
}

// writeSBOM makes a tree of distinct components, in which every twentieth is
// some release of a real package that has advisories.
func writeSBOM(path string, components int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	affected := []string{"npm/lodash@4.%d.%d", "maven/org.yaml/snakeyaml@1.%d.%d", "pypi/requests@2.%d.%d", "golang/golang.org/x/text@v0.%d.%d"}
	_, _ = w.WriteString(`{"bomFormat": "CycloneDX", "specVersion": "1.6", "components": [`) // Flush reports any failure
	separator := ""
	for i := range components {
		purl := fmt.Sprintf("npm/generated-%d@1.0.0", i)
		if n := i / 20; i%20 == 0 {
			purl = fmt.Sprintf(affected[n%len(affected)], n%13, n)
		}
		_, _ = fmt.Fprintf(w, "%s\n"+`{"bom-ref": "%d", "type": "library", "name": "c%[2]d", "purl": "pkg:%s"}`, separator, i, purl)
		separator = ","
	}
	_, _ = w.WriteString(`], "dependencies": [{"ref": "none"}`)
	for i := range components / 4 {
		_, _ = fmt.Fprintf(w, ",\n"+`{"ref": "%d", "dependsOn": ["%d", "%d", "%d", "%d"]}`, i, 4*i+1, 4*i+2, 4*i+3, 4*i+4)
	}
	_, _ = w.WriteString("]}")
	return errors.Join(w.Flush(), file.Close())
}
