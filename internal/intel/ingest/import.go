package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/fault"
	"assay.example/assay/internal/intel/document"
	"assay.example/assay/internal/intel/edits"
	"assay.example/assay/internal/intel/indicator"
	"assay.example/assay/internal/intel/reports"
	"assay.example/assay/internal/intel/source"
	"assay.example/assay/internal/intel/tlp"
)

// Importer adds to the workspace.
type Importer struct {
	Store      source.Store
	Client     *egress.Client
	AddReports func(context.Context, reports.Import, []document.Document) (reports.Outcome, error)
	Getenv     func(string) string
}

// Options are what the user says about an input.
type Options struct {
	// Source is taken from the input's name if it is empty.
	Source string `json:"-"`
	// Kind is one of [Kinds], or empty for Assay to tell.
	Kind string `json:"kind,omitempty"`
	// Stance is for the values of a list or a table that gives no verdicts; malicious by default.
	Stance indicator.Stance `json:"stance,omitempty"`
	TLP    tlp.Level        `json:"tlp,omitempty"`
	// Replace drops the claims that the source made before.
	Replace bool `json:"-"`
	// AuthVariable names the variable that holds a server's "user:password" or token.
	AuthVariable string `json:"auth_variable,omitempty"`
	// Agent, if set, becomes part of the source's name. A record replaces its own source's earlier one, and no agent may
	// overwrite what someone else brought, or lift its marking.
	Agent string `json:"-"`
}

const maxSourceName = 80

// Check refuses options that cannot be followed.
func (o Options) Check() error {
	switch {
	case o.Kind != "" && !slices.Contains(Kinds(), o.Kind):
		return fault.Invalid("there is no kind of input %.40q; the kinds are %s", o.Kind, strings.Join(Kinds(), ", "))
	case !slices.Contains([]indicator.Stance{"", indicator.Accuses, indicator.Suspects, indicator.Vouches, indicator.Saw}, o.Stance):
		return fault.Invalid("there is no verdict %.40q; use malicious, suspicious, benign or seen", o.Stance)
	case isReserved(o.Source):
		return fault.Invalid("the source %q is kept for what you state yourself; choose another name", o.Source)
	case o.Source != sourceName(o.Source):
		return fault.Invalid("a source's name is one line of up to %d characters", maxSourceName)
	}
	return nil
}

func isReserved(name string) bool { return indicator.IsDeclaration(name) || edits.IsSource(name) }

func sourceName(text string) string {
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, " "), func(r rune) bool { return !unicode.IsGraphic(r) || r == ' ' }), " ")
	return strings.TrimSpace(fmt.Sprintf("%.*s", maxSourceName, text))
}

func (o Options) signed(source string) string {
	if o.Agent == "" {
		return source
	}
	signature := " (by " + o.Agent + ")"
	return strings.TrimSuffix(source, signature) + signature
}

// Local is the source of the reports in files that the user gives one by one.
const Local = "local"

// job is the import of one input.
type job struct {
	Options
	*Summary
	*target
	// polled is set for a subscription. named is set if the source's name is not to be derived.
	polled, named bool
}

// Files imports a file, an archive or a folder's files as one source.
func (im *Importer) Files(ctx context.Context, input string, opts Options, walk func(each func(f File, inFolder bool) error) error) (*Summary, error) {
	j := newJob(input, Stem(input), opts)
	return j.Summary, im.run(ctx, j, func() error {
		return walk(func(f File, inFolder bool) error {
			return j.tolerate(f, inFolder, unpack(f, func(member File, inArchive bool) error {
				j.named = j.named || inFolder || inArchive
				return j.tolerate(member, inArchive, j.readFile(member))
			}))
		})
	})
}

func newJob(input, name string, opts Options) *job {
	if name = sourceName(name); name == "" || isReserved(name) {
		name += "-import"
	}
	return &job{Options: opts, Summary: &Summary{Input: input, Source: opts.signed(cmp.Or(opts.Source, name))}, named: opts.Source != ""}
}

// tolerate lets the others go on when one file of many is bad, unless they are to replace a source.
func (j *job) tolerate(f File, oneOfMany bool, err error) error {
	if err == nil || j.Err() != nil {
		return cmp.Or(j.Err(), err)
	}
	if !oneOfMany {
		return fault.Invalid("%w", err)
	}
	if err = fault.Invalid("%s: %w", f.Name, unnamed(f.Name, err)); j.Replace {
		return err
	}
	j.Failures = append(j.Failures, err.Error())
	return nil
}

func unnamed(name string, err error) error {
	return errors.New(strings.TrimPrefix(err.Error(), name+": "))
}

func (j *job) readFile(f File) error {
	format, text, err := recognise(f.Content, j.Kind)
	if err != nil {
		return err
	}
	named := tlp.In(filepath.Base(f.Name))
	if format != nil {
		defer func(others tlp.Level) { j.Marking = others }(j.Marking)
		j.Marking = tlp.Strictest(j.Marking, named)
		j.note(format.name)
		return j.read(format, text)
	}
	j.Pause()
	documents, err := document.Read(f.Name, f.Content)
	if err != nil {
		return unnamed(f.Name, err)
	}
	for i, d := range documents {
		documents[i].TLP = tlp.Strictest(d.TLP, named)
		j.note(string(d.Kind))
	}
	j.documents = append(j.documents, documents...)
	return nil
}

func (im *Importer) run(ctx context.Context, j *job, read func() error) (err error) {
	in := source.Import{Source: j.Summary.Source, Marking: j.TLP, Replace: j.Replace, Omitted: &j.Omitted}
	j.Claims, err = im.Store.Run(ctx, in, func(w *source.Writer) error {
		j.target = &target{Writer: w, stance: cmp.Or(j.Stance, indicator.Accuses)}
		return read()
	})
	if err != nil {
		j.Claims = nil
		return err
	}
	if j.documents == nil {
		return nil
	}
	from := reports.Import{Source: j.Summary.Source, TLP: cmp.Or(j.TLP, j.Marking), Polled: j.polled}
	if first := j.documents[0]; !j.named && len(j.Claims) == 0 && first.Kind != document.FeedItem {
		from.Source, from.TLP = Local, j.TLP
		if address, err := url.Parse(first.URL); err == nil && address.Host != "" {
			from.Source = sourceName(strings.TrimPrefix(address.Hostname(), "www."))
		}
		from.Source = j.signed(from.Source)
	}
	outcome, err := im.AddReports(ctx, from, j.documents)
	j.Summary.Source, j.Reports = from.Source, &outcome
	return err
}
