package app

import (
	"slices"

	"assay.example/assay/internal/exports"
	"assay.example/assay/internal/runs"
	"assay.example/assay/internal/tool"
	"assay.example/assay/internal/toolset"
	"assay.example/assay/internal/watch/inbox"
	"assay.example/assay/internal/watch/research"
)

// Tools returns the part of the catalogue that Assay's own models may be offered. Callers share it, and must not change it.
func (a *App) Tools() tool.Catalogue { return a.tools() }

// Exporter returns what writes files for other tools.
func (a *App) Exporter() exports.Exporter { return exports.Exporter{Env: a.Env, Version: Version()} }

// Catalogue returns every operation, for every door.
func (a *App) Catalogue() tool.Catalogue { return a.catalogue() }

func (a *App) allOperations() tool.Catalogue {
	return slices.Concat(
		a.Tools(),
		a.Agent().Operations(),
		runs.Operations(a.Workspace),
		toolset.Casework(a.Env),
		toolset.Upkeep(a.Env, a.indexAfterDeletion),
		toolset.Library(a.Env, toolset.Following{Addition: a.RefreshAfterAddition, Deletion: a.refreshAfterDeletion}),
		a.Exporter().Operations(),
		a.auditOperations(),
		a.systemOperations(),
		a.tokenOperations(),
		a.sessionOperations(),
		a.watch().Operations(),
		inbox.Operations(a.Env, a.feedsInTrouble),
		research.Operations(a.OwnAgent()),
	)
}
