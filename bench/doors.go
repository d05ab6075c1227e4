package main

import (
	"cmp"
	_ "embed"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/toolset"
)

//go:embed doors.txt
var featureList string

const (
	// patience is how long a person waits before they want a sign of progress.
	patience = 200 * time.Millisecond
	// steepGrowth is how many times as long a job of ten times the size may take.
	steepGrowth = 15
)

var (
	doorNames = []string{"Command line", "REST", "MCP", "A2A"}
	doorSizes = []int{1, 10}
)

// feature is a line of doors.txt, and its times by door and size.
type feature struct {
	label, operation, arguments, command string
	// isOnline is set for one that asks another machine.
	isOnline bool
	times    [4][2]time.Duration
}

// readFeatures also returns the operations that are said not to be timed.
func readFeatures() (features []*feature, untimed []string) {
	isOnline := false
	for line := range strings.Lines(featureList) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		} else if line[0] == '=' {
			isOnline = true
			continue
		} else if _, names, _ := strings.Cut(line, ":"); line[0] == '-' {
			untimed = append(untimed, strings.Fields(names)...)
			continue
		} else if !strings.Contains(line, "|") {
			line = "|" + line + "|{}"
		}
		cells := strings.Split(line+"|", "|")
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		features = append(features, &feature{label: cmp.Or(cells[0], "`"+cells[1]+"`"), operation: cells[1], arguments: cells[2], command: cells[3], isOnline: isOnline})
	}
	return features, untimed
}

// doors times each feature through each door, on the full-scale mirror: once with the usual
// input and workspace, and once with ten times as much of both.
func (b *bench) doors() error {
	chosen, err := regexp.Compile(b.features)
	if err = errors.Join(err, b.needFullMirror()); err != nil {
		return err
	}
	features, untimed := readFeatures()
	toolsets, err := b.toolsetsByOperation()
	if err != nil {
		return err
	}
	for operation := range toolsets {
		isTimed := slices.ContainsFunc(features, func(f *feature) bool { return f.operation == operation })
		b.expect(isTimed || slices.Contains(untimed, operation), "a line in doors.txt for "+operation)
	}
	features = slices.DeleteFunc(features, func(f *feature) bool { return !chosen.MatchString(f.label + " " + f.operation) })
	for column, size := range doorSizes {
		err := b.atDesk(size, func(d *desk) {
			for _, f := range features {
				if f.isOnline && d.standIn == nil {
					b.expect(d.goOnline() == nil, "a server that asks a stand-in")
				}
				for door := range doorNames {
					took, err := d.timeFeature(f, door, agentOf(f.operation, toolsets[f.operation]))
					f.times[door][column] = took
					b.expect(err == nil, fmt.Sprintf("an answer to %s by %s at size %d: %v", f.label, doorNames[door], size, err))
				}
			}
		})
		if err != nil {
			return err
		}
	}
	b.printDoors(features)
	fmt.Printf("\n%d of the catalogue's %d operations are not timed: %s.\n", len(untimed), len(toolsets), strings.Join(untimed, ", "))
	return nil
}

func (b *bench) toolsetsByOperation() (map[string]string, error) {
	if _, err := b.once(b.assay, "tools", "--format", "json"); err != nil {
		return nil, err
	}
	var catalogue struct {
		Tools []struct{ Name, Toolset string }
	}
	printed, err := os.ReadFile(filepath.Join(b.scratch, "stdout"))
	err = errors.Join(err, json.Unmarshal(printed, &catalogue))
	toolsets := map[string]string{}
	for _, t := range catalogue.Tools {
		toolsets[t.Name] = t.Toolset
	}
	return toolsets, err
}

// agentOf names the agent that has an operation as a skill, if one does.
func agentOf(operation, set string) string {
	if operation == "ask" {
		return "research"
	} else if set == toolset.Graph {
		return "graph"
	}
	return ""
}

// timeFeature returns the median of three runs, after one that warms up. A slow one runs only
// twice, and a door that lacks the feature takes no time.
func (d *desk) timeFeature(f *feature, door int, agent string) (time.Duration, error) {
	if door > 0 && f.operation == "" || doorNames[door] == "A2A" && agent == "" {
		return 0, nil
	}
	var times []time.Duration
	for len(times) < 4 && (len(times) < 2 || times[1] < patience/2) {
		var m measurement
		var err error
		if door == 0 {
			m, err = d.byCommand(f)
		} else {
			m, err = d.byRequest(f, door, agent)
		}
		if err != nil {
			return 0, err
		}
		if times = append(times, m.took); d.byCPU {
			times[len(times)-1] = m.cpu
		}
		// Anything but an export is that slow only while it builds an index.
		if times[0] > 5*patience && f.operation == "export_indicators" {
			return times[0], nil
		}
	}
	times = times[1:]
	slices.Sort(times)
	return times[len(times)/2], nil
}

func (d *desk) byCommand(f *feature) (measurement, error) {
	text, err := d.render(cmp.Or(f.command, f.arguments))
	if err != nil {
		return measurement{}, err
	} else if f.command == "" {
		return d.onceWith(strings.NewReader(text), d.assay, "call", f.operation, "-")
	}
	words := csv.NewReader(strings.NewReader(text))
	words.Comma = ' '
	args, err := words.Read()
	if err != nil {
		return measurement{}, err
	}
	return d.once(d.assay, args...)
}

func (d *desk) byRequest(f *feature, door int, agent string) (m measurement, err error) {
	text, err := d.render(f.arguments)
	if err != nil {
		return m, err
	}
	arguments := func(int) string { return text }
	c := []calls{overREST(f.operation, arguments), overMCP(f.operation, arguments), overA2A(f.operation, arguments)}[door-1]
	switch c.door {
	case "REST":
		c.holds = "{"
	case "A2A":
		c.path, c.holds = "/a2a/"+agent, `"application/json"`
	}
	number, before, started := d.next(), d.server.processorTime(), time.Now()
	_, err = d.server.call(c, number)
	return measurement{took: time.Since(started), cpu: d.server.processorTime() - before}, err
}

func (b *bench) printDoors(features []*feature) {
	fmt.Printf("| Feature | %s |\n|---|--:|--:|--:|--:|\n", strings.Join(doorNames, " | "))
	var slow [2][]string
	for _, f := range features {
		row, slowest := "| "+f.label+" |", [2]time.Duration{}
		for door, t := range f.times {
			if row += " "; t[0] > 0 {
				row += fmt.Sprintf("%.0f / %.0f ", t[0].Seconds()*1e3, t[1].Seconds()*1e3)
			}
			row, slowest = row+"|", [2]time.Duration{max(slowest[0], t[0]), max(slowest[1], t[1])}
			// Below a few milliseconds, the ratio is mostly noise.
			b.expect(t[1] <= steepGrowth*max(t[0], 5*time.Millisecond), fmt.Sprintf("time that grows no faster than the job, for %s by %s", f.label, doorNames[door]))
		}
		fmt.Println(row)
		for column := range slow {
			if slowest[column] > patience {
				slow[column] = append(slow[column], f.label)
			}
		}
	}
	fmt.Printf("\nOf %d features, %d take over %s at the usual size: %s.\nAt ten times the size, %d do: %s.\n",
		len(features), len(slow[0]), patience, strings.Join(slow[0], "; "), len(slow[1]), strings.Join(slow[1], "; "))
}
