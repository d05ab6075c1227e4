// Package lockfile reads the files in which package managers record what they
// resolved. Readers go by content alone and never open another file.
package lockfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

// Formats lists the lockfile formats in the order in which to try them.
func Formats() []bom.Format {
	return []bom.Format{
		npmFormat(),
		bunFormat(),
		yarnClassicFormat(),
		yarnBerryFormat(),
		pnpmFormat(),
		goModFormat(),
		cargoFormat(),
		poetryFormat(),
		uvFormat(),
		pdmFormat(),
		pylockFormat(),
		pipenvFormat(),
		bundlerFormat(),
		composerFormat(),
		nugetFormat(),
		gradleFormat(),
		pubFormat(),
		mixFormat(),
		swiftFormat(),
		requirementsFormat(), // the loosest, so the last
	}
}

// reader turns a function that fills a builder into a [bom.Format.Read].
func reader(e ecosystem.Ecosystem, read func(*bom.Text, *builder) error) func(*bom.Text, *bom.Document) error {
	return func(t *bom.Text, doc *bom.Document) error {
		b := newBuilder(e, doc)
		err := read(t, b)
		if err != nil && !errors.Is(err, errMissing) {
			return err
		}
		// A file that stops at the end of a line may have been trimmed by hand, so
		// what it has is checked. One that stops within a line is broken.
		if err = cmp.Or(err, b.finish()); err != nil && bytes.HasSuffix(t.Bytes, []byte("\n")) {
			doc.Skip("the rest of "+cmp.Or(doc.Name, "the lockfile"), err.Error())
			return nil
		}
		return err
	}
}

// errMissing marks a file that is sound as far as it goes.
var errMissing = errors.New("the file is cut short")

func errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", max(line, 1), fmt.Errorf(format, args...))
}

// errCutShort is for a file that lacks the part with which its format ends.
func errCutShort(t *bom.Text, missing string) error {
	return errorAt(t.LineAt(int64(len(t.Bytes)-1)), "%s is missing; %w", missing, errMissing)
}

func errUnexpected(number int, line, want string) error {
	return errorAt(number, "%.60q is not %s", withoutCredentials(line), want)
}

func errIncomplete(line int) error {
	return errorAt(line, "the package's entry is incomplete; the file is damaged or cut short")
}
