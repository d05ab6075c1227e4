package main

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"assay.example/assay/internal/db"
)

// What the usual workspace holds.
const (
	usualAssets     = 20
	usualReports    = 300
	usualIndicators = 20_000
	usualCases      = 10
	usualFacts      = 100
)

// desk is a home on the full-scale mirror, with a filled workspace and a running server.
type desk struct {
	*bench
	// size multiplies every count.
	size, made int
	home       string
	server     server
	stop       func()
	standIn    *httptest.Server
}

func (d *desk) next() int {
	d.made++
	return d.made
}

// atDesk leaves the home in place, for profiling, until the next run.
func (b *bench) atDesk(size int, work func(*desk)) (err error) {
	d := &desk{bench: b, size: size, home: filepath.Join(b.fullHome(), fmt.Sprint("desk-", size))}
	defer func(before []string) { b.settings = before }(b.settings)
	b.settings = []string{"ASSAY_HOME=" + d.home, "ASSAY_MCP_TLP=amber"}
	if err := errors.Join(d.linkMirror(), d.fillByCommands()); err != nil {
		return err
	}
	if d.server, d.stop, err = b.startServer(); err != nil {
		return err
	}
	defer func() {
		if d.stop(); d.standIn != nil {
			d.standIn.Close()
		}
	}()
	if err := d.fillCases(); err != nil {
		return err
	}
	d.server.settle()
	work(d)
	return nil
}

// goOnline starts the server anew, with a stand-in for every other machine.
func (d *desk) goOnline() error {
	d.stop()
	d.standIn, d.stop = d.startStandIn(d.unseen(1000)), func() {}
	d.settings = append(d.settings, settingsForStandIn(d.standIn.URL)...)
	if _, err := d.once(d.assay, "token", "revoke", "bench"); err != nil {
		return err
	}
	server, stop, err := d.startServer()
	if err == nil {
		d.server, d.stop = server, stop
		d.server.settle()
	}
	return err
}

// linkMirror shares the files of the mirror and the index, which are never written again.
func (d *desk) linkMirror() error {
	err := errors.Join(os.RemoveAll(d.home), os.MkdirAll(filepath.Join(d.home, "index"), 0o700), os.Mkdir(filepath.Join(d.home, "inputs"), 0o700))
	full, absErr := filepath.Abs(d.fullHome())
	files, _ := filepath.Glob(filepath.Join(full, "index", "*-*")) // the pattern is valid
	for _, file := range files {
		err = errors.Join(err, os.Link(file, filepath.Join(d.home, "index", filepath.Base(file))))
	}
	return errors.Join(err, absErr, os.Symlink(filepath.Join(full, "mirror"), filepath.Join(d.home, "mirror")))
}

func (d *desk) fillByCommands() error {
	sboms := []string{"opendistro-log4shell.spdx.json", "dropwizard-1.3.15.cdx.json", "juice-shop-11.1.2.cdx.json", "python-jake.cdx.json", "proton-bridge-1.6.3.cdx.xml"}
	assets := []string{"Asset,Exposure,Software,SBOM"}
	for i := range usualAssets * d.size {
		// A package of its own keeps each asset's input distinct.
		assets = append(assets, fmt.Sprintf("asset-%d,%s,pkg:npm/lodash@4.17.%d,%s", i, []string{"internet", "internal"}[i%2], i, sboms[i%len(sboms)]))
	}
	var err error
	for _, name := range sboms {
		content, readErr := os.ReadFile(filepath.Join(d.data, "samples", "sbom", name))
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(d.home, "inputs", name), content, 0o600))
	}
	inventory, inventoryErr := d.save("assets.csv", strings.Join(assets, "\n"))
	reports, reportsErr := d.writeReports(fmt.Sprint("desk-reports-", time.Now().UnixNano()), 0, usualReports*d.size)
	list, listErr := d.writeValues("desk-list.txt", usualIndicators*d.size, func(i int) int { return i })
	err = errors.Join(err, inventoryErr, reportsErr, listErr)
	for _, args := range [][]string{
		{"own", "add", "corp.example"},
		{"watch", "add", "actor", "APT41"},
		{"inventory", "import", inventory},
		{"ingest", list, "--source", "first-0"},
		{"ingest", reports, "--source", "blog"},
	} {
		if err == nil {
			_, err = d.once(d.assay, args...)
		}
	}
	return err
}

func (d *desk) fillCases() error {
	_, err := d.call("case_new", `{"case":"main"}`, "")
	for i := 0; i < usualCases*d.size && err == nil; i++ {
		name, facts := "main", workload(0, usualFacts*d.size)
		if i > 0 {
			name, err = d.newCase()
			facts = workload(i*usualFacts, usualFacts)
		}
		if err == nil {
			_, err = d.call("case_record", db.JSON(map[string]any{"case": name, "operations": facts}), "")
		}
	}
	return err
}

// settle waits for the server to finish what it does after its start.
func (s server) settle() {
	for before := time.Duration(-1); s.processorTime()-before > 50*time.Millisecond || before < 0; time.Sleep(time.Second) {
		before = s.processorTime()
	}
}

// processorTime is what the server's threads have used so far. It is 0 but on Linux.
func (s server) processorTime() (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.pid)) // the pattern is valid
	for _, thread := range threads {
		var used int64
		content, _ := os.ReadFile(thread) // the thread may have ended
		_, _ = fmt.Sscan(string(content), &used)
		total += time.Duration(used)
	}
	return total
}
