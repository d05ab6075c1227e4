package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"assay.example/assay/internal/app"
	"assay.example/assay/internal/config"
	"assay.example/assay/internal/intel/document"
	"assay.example/assay/internal/intel/reports"
	"assay.example/assay/internal/search"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/vuln/cve"
	"assay.example/assay/internal/vuln/exploit"
)

// onEngines stores each of NVD's descriptions as a report, and has each search_url in ASSAY_BENCH_SEARCH find them from exploits' titles.
func (b *bench) onEngines() error {
	addresses := strings.Fields(os.Getenv("ASSAY_BENCH_SEARCH"))
	if len(addresses) == 0 {
		fmt.Println("Skipped, since ASSAY_BENCH_SEARCH names no search_url.")
		return nil
	}
	ctx := context.Background()
	a, err := b.appWith(ctx, "engines", cve.NVD.Name, exploit.ExploitDB.Name)
	if err != nil {
		return err
	}
	defer a.Close()
	view := a.Mirror.View()
	defer view.Close()
	var documents []document.Document
	err = cve.Descriptions(ctx, view).Each(ctx, func(d search.Document) error {
		documents = append(documents, document.Document{Identity: d.ID, Kind: document.FeedItem, Text: d.Passages[0], Published: d.Date})
		return nil
	})
	if err != nil {
		return err
	}
	stored, err := a.Env.AddReports(ctx, reports.Import{Source: "nvd"}, documents)
	if err != nil {
		return err
	}
	cves := map[string]string{}
	for i, r := range stored.Reports {
		cves[r.ID] = documents[i].Identity
	}
	var questions []question
	for six := range slices.Chunk(questionsFrom(ctx, view, exploit.Labels(ctx, view, exploit.ExploitDB)), 6) {
		questions = append(questions, six[0])
	}
	fmt.Printf("%d reports and %d queries. Each cell has the MRR, and the median and 95th percentile in ms.\n\n", stored.Added, len(questions))
	fmt.Println("| Index | Building | One more report | Keyword | Vector | Hybrid |\n|---|--:|--:|--:|--:|--:|")
	for _, address := range addresses {
		if err := onEngine(ctx, a.Config.Home, address, questions, cves); err != nil {
			return err
		}
	}
	return nil
}

func onEngine(ctx context.Context, home, address string, questions []question, cves map[string]string) (err error) {
	cfg, err := config.Load(map[string]string{"home": home, "offline": "true", "max_age": "off", "search_url": address}, os.Getenv)
	if err != nil {
		return err
	}
	a := app.New(cfg, io.Discard)
	defer func() { err = errors.Join(err, dropTables(ctx, a), a.Close()) }()
	fmt.Printf("| %s |", cmp.Or(a.Env.ReportIndex().Place, "embedded"))
	for round := range 2 {
		_, err := a.Env.AddReports(ctx, reports.Import{Source: "bench"}, []document.Document{{Text: fmt.Sprint("Round ", round, " at ", time.Now())}})
		corpus, corpusErr := a.Env.ReportCorpus(ctx)
		started := time.Now()
		if err := cmp.Or(err, corpusErr, a.Env.ReportIndex().Update(ctx, corpus)); err != nil {
			return err
		}
		fmt.Printf(" %.2f s |", time.Since(started).Seconds())
	}
	view := a.Mirror.View()
	defer view.Close()
	for _, mode := range searchModes {
		var times []time.Duration
		mrr := 0.0
		for _, q := range questions {
			started := time.Now()
			found, err := a.Env.Search(ctx, view, toolset.SearchInput{SearchTerms: toolset.SearchTerms{Query: q.title}, In: toolset.InReports}, mode)
			if times = append(times, time.Since(started)); err != nil {
				return err
			}
			if at := slices.IndexFunc(found.Reports, func(h toolset.PassageHit) bool { return cves[h.ID] == q.cve }); at >= 0 {
				mrr += 1 / float64(at+1)
			}
		}
		slices.Sort(times)
		fmt.Printf(" %.3f; %.1f, %.1f |", mrr/float64(len(times)), times[len(times)/2].Seconds()*1000, times[len(times)*95/100].Seconds()*1000)
	}
	fmt.Println()
	return nil
}

func dropTables(ctx context.Context, a *app.App) error {
	remote := a.Env.ReportIndex().Remote
	owner, err := a.Env.WorkspaceIdentity(ctx)
	if remote == nil || err != nil {
		return err
	}
	names, err := remote.Engine.Tables(ctx, "assay_"+owner)
	for _, name := range names {
		err = errors.Join(err, remote.Engine.Drop(ctx, name))
	}
	return err
}
