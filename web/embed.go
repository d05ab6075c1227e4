// Package web holds the built page, if `make` has built it.
package web

import (
	"embed"
	"io/fs"
)

//go:embed all:dist
var dist embed.FS

// Files returns the page's files. Without index.html among them, it was not built.
func Files() fs.FS {
	files, _ := fs.Sub(dist, "dist/app") // the name is valid
	return files
}
