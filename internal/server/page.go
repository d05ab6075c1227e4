package server

import (
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzhttp"
)

// pagePolicy lets the page run only its own files, and talk only to this server.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

const noPage = `This binary was built without the web app. To get it, install Node.js 20.19 or
newer, and run make in Assay's source folder. REST, MCP and A2A work without it:
/openapi.json lists the routes.
`

// mountPage serves the web app. Its views are told apart by the URL's fragment, so no path holds a user's text.
func mountPage(public *http.ServeMux, files fs.FS) {
	if _, err := fs.Stat(files, "index.html"); err != nil {
		public.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, noPage) })
		return
	}
	serve := gzhttp.GzipHandler(http.FileServerFS(files))
	page := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// An asset's name holds its digest.
		if w.Header().Set("Content-Security-Policy", pagePolicy); strings.HasPrefix(r.URL.Path, "/assets/") {
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		serve(w, r)
	})
	for _, pattern := range []string{"GET /{$}", "GET /mark.svg", "GET /assets/{file}"} {
		public.Handle(pattern, page)
	}
}
