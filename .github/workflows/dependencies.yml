name: Dependencies

on:
  push:
    branches: [main]
    paths: [go.mod, go.sum, action.yml, action/**, .assay-risks.toml, .github/workflows/dependencies.yml]
  pull_request:
    paths: [go.mod, go.sum, action.yml, action/**, .assay-risks.toml, .github/workflows/dependencies.yml]
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read
  security-events: write

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          inputs: go.mod
          fail-on: attend
          arguments: --strict
