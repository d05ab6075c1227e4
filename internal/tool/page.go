package tool

import (
	"strconv"

	"assay.example/assay/internal/fault"
)

// Paging is the part of a tool's input that chooses a page of a list.
type Paging struct {
	Limit  int    `json:"limit,omitzero" default:"25" min:"1" max:"500" jsonschema:"How many items to return"`
	Cursor string `json:"cursor,omitempty" max:"20" jsonschema:"The next_cursor of the previous page"`
}

// Page is the part of a result that says how much of a list it holds.
type Page struct {
	Total int `json:"total"`
	// NextCursor is absent on the last page.
	NextCursor string `json:"next_cursor,omitempty"`
}

// Cut returns the page of items that p asks for.
func Cut[T any](items []T, p Paging) ([]T, Page, error) {
	start := 0
	if p.Cursor != "" {
		var err error
		if start, err = strconv.Atoi(p.Cursor); err != nil || start < 0 {
			return nil, Page{}, fault.Invalid("the cursor %q is not one that this tool gave out", p.Cursor)
		}
	}
	start = min(start, len(items))
	end, page := min(start+p.Limit, len(items)), Page{Total: len(items)}
	if end < len(items) {
		page.NextCursor = strconv.Itoa(end)
	}
	return items[start:end], page, nil
}
