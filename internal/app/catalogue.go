package app

import (
	"slices"

	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
)

// Tools returns the part of the catalogue that Assay's own models may be offered.
func (a *App) Tools() tool.Catalogue { return toolset.All(a.Env) }

// Catalogue returns every operation, for every door.
func (a *App) Catalogue() tool.Catalogue {
	a.catalogueOnce.Do(func() {
		a.catalogue = slices.Concat(
			a.Tools(),
			a.Agent().Operations(),
			runs.Operations(a.Workspace),
			toolset.Casework(a.Env),
			a.tokenOperations(),
		)
	})
	return a.catalogue
}
