package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/watch/detect"
	"assay.example/assay/investigation"
)

// render fills in a template of doors.txt. What that does is not timed.
func (d *desk) render(text string) (string, error) {
	t, err := template.New("").Funcs(template.FuncMap{
		// Forms: a list as words, as JSON or as a file; a file's text as a string, or as a tool takes a file.
		"join": func(words []string) string { return strings.Join(words, " ") }, "json": db.JSON,
		"lines":   func(lines []string) (string, error) { return d.save("list.txt", strings.Join(lines, "\n")) },
		"content": func(path string) (string, error) { f, err := readFile(path); return db.JSON(f.Text), err },
		"file":    func(path string) (string, error) { f, err := readFile(path); return db.JSON(f), err },

		// Inputs.
		"n": d.next, "turn": func(among int) int { return d.next() % among },
		"fresh": d.fresh, "value": invented, "values": d.values, "unseen": d.unseen, "cves": d.cves,
		"sbom": d.sbom, "scan": d.scan, "report": d.report, "alerts": d.alerts, "link": d.link,
		"mail": d.mail, "standIn": func() string { return d.standIn.URL },
		"address": func() string {
			return fmt.Sprint([]string{"198.51.100.", "203.0.113.", "192.0.2."}[d.next()%3], d.made/3%256)
		},
		"facts": func(count int) []investigation.Operation { return workload(0, count*d.size) },

		// What is made in the workspace first.
		"call": d.call, "case": d.newCase, "run": d.newRun, "item": d.newItem, "source": d.newSource, "plan": d.plan,
		"event": d.newEvent, "proposal": d.newProposal,
	}).Parse(text)
	if err != nil {
		return "", err
	}
	var filled strings.Builder
	err = t.Execute(&filled, nil)
	return filled.String(), err
}

func readFile(path string) (tool.File, error) {
	content, err := os.ReadFile(path)
	return tool.File{Name: filepath.Base(path), Text: string(content)}, err
}

func (d *desk) mail() string { return filepath.Join(d.data, "samples", "eml", "sample-4633.eml") }

func (d *desk) fresh(name string) string {
	return filepath.Join(d.home, "inputs", fmt.Sprint(d.next(), "-", name))
}

func (d *desk) save(name, content string) (string, error) {
	path := d.fresh(name)
	return path, os.WriteFile(path, []byte(content), 0o600)
}

func (d *desk) several(count int, one func(i int) string) (all []string) {
	for i := range count * d.size {
		all = append(all, one(i))
	}
	return all
}

// values are listed in the workspace, or half of them are.
func (d *desk) values(count int) []string {
	return d.several(count, func(i int) string { return invented(i * (2*usualIndicators/count + 1)) })
}

func (d *desk) unseen(count int) []string {
	first := d.next() * storedIndicators
	return d.several(count, func(i int) string { return invented(first + i) })
}

func (d *desk) cves(count int) ([]string, error) {
	ids, err := someCVEs(filepath.Join(d.data, "feeds", kevEntries))
	return ids[:min(len(ids), count*d.size)], err
}

func (d *desk) sbom(components int) (string, error) {
	path := d.fresh("sbom.json")
	return path, writeSBOM(path, components*d.size)
}

var scannedAddress = regexp.MustCompile(`addr="[\d.]+"|<hostname [^>]*>`)

// scan repeats a real host that runs old Apache and OpenSSH, with other addresses and releases.
func (d *desk) scan(hosts int) (string, error) {
	content, err := os.ReadFile(filepath.Join(d.data, "samples", "nmap", "apache-2.2.22-openssh-5.9.xml"))
	from, to := bytes.Index(content, []byte("<host ")), bytes.LastIndex(content, []byte("</host>"))+len("</host>")
	if err != nil || from < 0 {
		return "", errors.Join(err, errors.New("the sample scan has no host"))
	}
	network := d.next()
	all := d.several(hosts, func(i int) string {
		return scannedAddress.ReplaceAllStringFunc(strings.ReplaceAll(string(content[from:to]), "2.2.22", fmt.Sprint("2.2.", 22-i%20)), func(was string) string {
			if was[0] == '<' {
				return ""
			}
			return fmt.Sprintf(`addr="10.%d.%d.%d"`, network>>8&255, network&255, i)
		})
	})
	return d.save("scan.xml", string(content[:from])+strings.Join(all, "\n")+string(content[to:]))
}

// report joins vendors' reports, under a title that makes it a new one.
func (d *desk) report(kilobytes int) (string, error) {
	text, wanted := fmt.Appendf(nil, "Report %d\n\n", d.next()), kilobytes*d.size<<10
	paths, _ := filepath.Glob(filepath.Join(d.data, "samples", "reports", "annoctr", "*_*")) // the pattern is valid
	for i := 0; len(text) < wanted && i < len(paths); i++ {
		content, err := os.ReadFile(paths[(d.made+i)%len(paths)])
		if err != nil {
			return "", err
		}
		text = append(text, content...)
	}
	return d.save("report.txt", strings.ToValidUTF8(string(text[:min(len(text), wanted)]), ""))
}

func (d *desk) alerts(count int) (all []detect.Alert) {
	for _, value := range d.unseen(count) {
		all = append(all, detect.Alert{ID: value, Title: "A connection was blocked", Indicators: []string{value}})
	}
	return all
}

func (d *desk) link() string {
	return fmt.Sprintf(`{"from":"APT41","relation":"exploits","to":"CVE-2024-%d","confidence":80,"rationale":"Seen"}`, 1000+d.next())
}

// call returns the part of an operation's result that a path leads to, or nothing for an empty path.
func (d *desk) call(operation, arguments, path string) (string, error) {
	c := overREST(operation, func(int) string { return arguments })
	c.holds = "{"
	content, err := d.server.call(c, 0)
	if err != nil || path == "" {
		return "", err
	}
	var value any
	err = json.Unmarshal(content, &value)
	for step := range strings.SplitSeq(path, ".") {
		list, _ := value.([]any)
		object, _ := value.(map[string]any)
		if at, err := strconv.Atoi(step); err == nil && at < len(list) {
			value = list[at]
		} else if value = object[step]; value == nil {
			return "", fmt.Errorf("%s gave no %s: %.200s", operation, path, content)
		}
	}
	return fmt.Sprint(value), err
}

func (d *desk) newCase() (string, error) {
	name := fmt.Sprint("case-", d.next())
	_, err := d.call("case_new", db.JSON(map[string]string{"case": name}), "")
	return name, err
}

// newProposal returns a case in which an agent's fact waits for a person.
func (d *desk) newProposal() (string, error) {
	name, err := d.newCase()
	agent := d.server
	if err == nil {
		agent.Token, err = d.call("add_token", db.JSON(map[string]string{"name": name, "role": "agent"}), "token")
	}
	if err == nil {
		note := db.JSON(map[string]string{"case": name, "finding": "A drill", "verdict": "safe"})
		_, err = agent.call(overMCP("case_note", func(int) string { return note }), d.next())
	}
	return name, err
}

func (d *desk) newRun() (string, error) {
	return d.call("run_triage", `{"query":"CVE-2021-44228"}`, "run")
}

func (d *desk) newItem() (string, error) {
	run, err := d.newRun()
	if err != nil {
		return "", err
	}
	return d.call("escalate_run", db.JSON(map[string]string{"run": run}), "id")
}

func (d *desk) newEvent() (string, error) {
	if _, err := d.call("post_alerts", db.JSON(detect.Alerts{Alerts: d.alerts(1)[:1]}), ""); err != nil {
		return "", err
	}
	return d.call("list_events", `{"type":["sensor"]}`, "events.0.seq")
}

func (d *desk) newSource() (string, error) {
	name := fmt.Sprint("list-", d.next())
	_, err := d.call("ingest", db.JSON(map[string]any{"source": name, "file": tool.File{Name: "list.txt", Text: strings.Join(d.unseen(100), "\n")}}), "")
	return name, err
}

func (d *desk) plan() (string, error) {
	revision, err := d.call("case_relation_context", `{"case":"main"}`, "revision")
	n := d.next()
	return fmt.Sprintf(`{"case":"main","revision":%q,"proposals":[{"source_key":"obs:domain:host%d.example","target_key":"obs:domain:host%d.example","rationale":"Same owner"}]}`,
		revision, n%10, 10+n/10%10), err
}
