package tool

import (
	"context"
	"io"
	"strings"

	"assay.example/assay/internal/fault"
)

// Exports is the toolset of the tools that give a file.
const Exports = "exports"

// MaxExport is the size of the largest file that a tool gives. A command writes as it goes, and has no limit.
const MaxExport = 128 << 20

// Export is a file that a tool has written.
type Export struct {
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	Content   string `json:"content"`
	// Notes say what was withheld, or could not be checked.
	Notes []string `json:"notes,omitempty"`
	// Unassessed is set if there was no source to export from, so that the file must not pass for a clean one.
	Unassessed bool `json:"unassessed,omitzero"`
}

// Exporting makes a tool of a function that writes a file and describes it.
func Exporting[In any](name, description string, write func(context.Context, io.Writer, In) (Export, error)) *Tool {
	// JSON's escapes can double a text.
	spec := Spec{Name: name, Toolset: Exports, Description: description, MaxResult: 2 * MaxExport}
	return New(spec, func(ctx context.Context, in In) (*Export, error) {
		var content boundedText
		export, err := write(ctx, &content, in)
		export.Content = content.text.String()
		return &export, err
	})
}

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(more []byte) (int, error) {
	if b.text.Len()+len(more) > MaxExport {
		return 0, fault.Invalid("the export is larger than the limit of %d MB; ask for less, or use the command line", MaxExport>>20)
	}
	return b.text.Write(more)
}
