name: Assay gate
description: Fail a build on vulnerabilities that call for action, and upload the findings as SARIF.

inputs:
  inputs:
    description: SBOMs, lockfiles, scanner reports or directories, one on each line.
    default: .
  fail-on:
    description: act, attend, track-star or never.
    default: act
  arguments:
    description: Further arguments for assay gate, one on each line, such as --strict or --baseline=base.json.
    default: ""
  upload-sarif:
    description: Whether to upload to code scanning, which needs the security-events write permission.
    default: "true"
  category:
    description: Tells this upload from others of the same commit.
    default: assay

outputs:
  exit-code:
    description: 0 passed, 1 failed, 2 bad input, 3 could not assess.
    value: ${{ steps.gate.outputs.exit-code }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.gate.outputs.report }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false

    - name: Build Assay
      id: build
      shell: bash
      run: |
        CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -trimpath -o "$RUNNER_TEMP/assay/bin/" ./cmd/assay
        echo "day=$(date -u +%F)" >> "$GITHUB_OUTPUT"

    - name: Restore the mirror
      id: mirror
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/assay/home/mirror
        key: assay-mirror-${{ inputs.category }}-${{ steps.build.outputs.day }}
        restore-keys: assay-mirror-${{ inputs.category }}-

    - name: Gate
      id: gate
      shell: bash
      env:
        ASSAY: ${{ runner.temp }}/assay/bin/assay
        ASSAY_HOME: ${{ runner.temp }}/assay/home
        GATE_INPUTS: ${{ inputs.inputs }}
        GATE_FAIL_ON: ${{ inputs.fail-on }}
        GATE_ARGUMENTS: ${{ inputs.arguments }}
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh"

    # Saved here, since a post step would be skipped whenever the gate fails.
    - name: Save the mirror
      if: steps.mirror.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/assay/home/mirror
        key: ${{ steps.mirror.outputs.cache-primary-key }}

    - name: Upload SARIF
      if: inputs.upload-sarif == 'true' && steps.gate.outputs.sarif != ''
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.gate.outputs.sarif }}
        category: ${{ inputs.category }}

    - name: Pass or fail
      shell: bash
      env:
        EXIT_CODE: ${{ steps.gate.outputs.exit-code }}
      run: exit "$EXIT_CODE"
