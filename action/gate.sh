#!/usr/bin/env bash
# The gate step of action.yml. It always succeeds, and hands its exit code on,
# so that the mirror is saved and the findings are uploaded first.
set -euo pipefail

arguments=()
while IFS= read -r line; do
  if [ -n "$line" ]; then arguments+=("$line"); fi
done <<<"$GATE_ARGUMENTS"$'\n--\n'"$GATE_INPUTS"

# In an outage the last good data serves, until it is stale.
feeds=()
while IFS= read -r feed; do
  feeds+=("$feed")
done < <("$ASSAY" status --format json | jq -r '.feeds[] | select(.state != "missing") | .feed')
if [ "${#feeds[@]}" -gt 0 ]; then
  "$ASSAY" sync "${feeds[@]}" || echo "::warning::Not every feed could be refreshed."
fi

results=$(mktemp -d "$RUNNER_TEMP/assay-XXXXXX")
code=0
"$ASSAY" gate --fail-on "$GATE_FAIL_ON" --output "json=$results/report.json" --output "sarif=$results/assay.sarif" \
  --output "markdown=$results/summary.md" "${arguments[@]}" || code=$?

echo "exit-code=$code" >>"$GITHUB_OUTPUT"
if [ -f "$results/summary.md" ]; then
  cat "$results/summary.md" >>"$GITHUB_STEP_SUMMARY"
  echo "report=$results/report.json" >>"$GITHUB_OUTPUT"
  # Uploading a report with gaps would close the alerts that it could not see.
  if jq -e '.gaps == [] and .decision != "unknown"' "$results/report.json" >/dev/null; then
    echo "sarif=$results/assay.sarif" >>"$GITHUB_OUTPUT"
  fi
fi
