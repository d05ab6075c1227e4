package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"assay.example/assay/internal/plain"
)

const storedReports = 100_000

// scaleStep is one row of the table. One that only reads is repeated, for a median.
type scaleStep struct {
	label   string
	args    []string
	repeats bool
	// want is in its output, or it did not do what its label says.
	want string
}

// scale fills a workspace through the commands that a user would, and times its uses.
func (b *bench) scale() error {
	archive := filepath.Join(b.scratch, "scale.assay")
	steps, err := b.scaleSteps(archive)
	if err != nil {
		return err
	}
	fmt.Println("| Command | Time | Memory | CPU |\n|---|--:|--:|--:|")
	return b.inWorkspace("filled", func(home string) error {
		if _, err := b.once(b.assay, "sync", "attack", "kev", "--from", filepath.Join(b.data, "feeds")); err != nil {
			return err
		} else if err := b.take(steps...); err != nil {
			return err
		} else if err := b.printSizes(home, archive); err != nil {
			return err
		} else if err := b.inWorkspace("restored", func(string) error {
			return b.take(scaleStep{"`restore`, with the audit log verified", []string{"restore", archive}, false, "log is intact"})
		}); err != nil {
			return err
		}
		b.settings = slices.DeleteFunc(b.settings, func(s string) bool { return s == withoutVectors })
		return b.take(
			scaleStep{"`search --reindex`, which adds the vectors", []string{"search", "--reindex"}, false, ""},
			scaleStep{"`search` by keyword and meaning", scaleSearch, true, `"hybrid"`},
		)
	})
}

// withoutVectors holds until the last steps, so that their cost shows apart.
const withoutVectors = "ASSAY_EMBEDDING_MODEL=off"

var scaleSearch = []string{"search", "Turla " + inventedWord(40) + " " + inventedWord(900), "--format", "json"}

func (b *bench) scaleSteps(archive string) ([]scaleStep, error) {
	reports, indicators := int(b.size*storedReports), int(b.size*storedIndicators)
	if reports < 100 {
		return nil, errors.New("-size must be 0.001 or more")
	}
	list, listErr := b.writeValues("list.txt", indicators, func(i int) int { return i })
	more, moreErr := b.writeValues("more.txt", lookedUp, func(i int) int { return 3*storedIndicators + i })
	asked, askedErr := b.writeValues("asked.txt", lookedUp, func(i int) int { return i * (2*indicators/lookedUp + 1) })
	folder, folderErr := b.writeReports("reports", 0, reports)
	another, err := b.writeReports("another", reports, 1)
	return []scaleStep{
		{"`ingest` of " + plain.Number(indicators) + " indicators", []string{"ingest", list, "--source", "list"}, false, "indicators"},
		{"`ingest` of " + plain.Number(reports) + " reports", []string{"ingest", folder, "--source", "blog"}, false, plain.Number(reports)},
		{"`lookup` of one value", []string{"lookup", invented(1)}, true, "alicious"},
		{"`lookup` of 10,000 values", []string{"lookup", asked, "--format", "json"}, true, `"malicious"`},
		{"`search` by keyword", scaleSearch, true, `"passage"`},
		{"`reports`, the first page", []string{"reports"}, true, "r-"},
		{"`graph`, which builds it", []string{"graph"}, false, "report"},
		{"`graph show APT41`", []string{"graph", "show", "APT41"}, true, "APT41"},
		{"`graph paths APT41`", []string{"graph", "paths", "APT41"}, true, "CVE-"},
		{"`ingest` of 10,000 more indicators", []string{"ingest", more, "--source", "list"}, false, "indicators"},
		{"`ingest` of one more report", []string{"ingest", another, "--source", "blog"}, false, "1 "},
		{"`backup`", []string{"backup", archive}, false, plain.Number(reports + 1)},
	}, cmp.Or(listErr, moreErr, askedErr, folderErr, err)
}

func (b *bench) take(steps ...scaleStep) (err error) {
	for _, s := range steps {
		m := make([]measurement, 1)
		if s.repeats {
			m, err = b.medians(slices.Concat([]string{b.assay}, s.args))
		} else {
			m[0], err = b.once(b.assay, s.args...)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.label, err)
		}
		output, err := os.ReadFile(filepath.Join(b.scratch, "stdout"))
		if err != nil {
			return err
		}
		b.expect(strings.Contains(string(output), s.want), s.label+" prints "+s.want)
		fmt.Printf("| %s | %s | %s |\n", s.label, m[0], spanOf(m[0].cpu))
	}
	return nil
}

func (b *bench) printSizes(home, archive string) error {
	if _, err := b.once(b.assay, "status", "--format", "json"); err != nil {
		return err
	}
	var status struct{ Workspace struct{ Bytes int64 } }
	output, err := os.ReadFile(filepath.Join(b.scratch, "stdout"))
	index, indexErr := bytesUnder(filepath.Join(home, "index"))
	archived, archiveErr := bytesUnder(archive)
	err = cmp.Or(err, indexErr, archiveErr, json.Unmarshal(output, &status))
	fmt.Printf("| The workspace has %d MB, the index folder %d MB and the archive %d MB | | | |\n", status.Workspace.Bytes>>20, index>>20, archived>>20)
	return err
}

func bytesUnder(path string) (total int64, err error) {
	err = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return err
	})
	return total, err
}

// inWorkspace gives the commands an empty home and, if there is a server, a schema of their own there.
func (b *bench) inWorkspace(name string, work func(home string) error) (err error) {
	home, server, before := filepath.Join(b.scratch, name), b.postgres, b.settings
	defer func() { b.settings, err = before, errors.Join(err, os.RemoveAll(home)) }()
	b.settings = []string{"ASSAY_HOME=" + home, withoutVectors}
	if server == "" {
		return work(home)
	}
	ctx, schema := context.Background(), "bench_"+strings.ToLower(rand.Text())
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "CREATE SCHEMA "+schema); err != nil {
		return err
	}
	joint := map[bool]string{false: "?", true: "&"}[strings.Contains(server, "?")]
	b.settings = append(b.settings, "ASSAY_WORKSPACE_URL="+server+joint+"search_path="+schema)
	err = work(home)
	_, dropErr := conn.Exec(ctx, "DROP SCHEMA "+schema+" CASCADE")
	return errors.Join(err, dropErr)
}
