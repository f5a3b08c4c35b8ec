name: cmp
description: Check the Argo CD apps that a pull request changes, post its plan, and stop what destroys without approval.

inputs:
  validation:
    description: What findings do, as in --validation. If it is empty, .cmp.yaml decides.
    default: strict
  fail-on:
    description: The effects that need approval, with commas, besides those in .cmp.yaml.
    default: destroy
  label:
    description: The start of the label that approves a plan. If it is empty, no label does.
    default: cmp-approve
  args:
    description: Further arguments of both check and plan, one on each line.
  working-directory:
    description: The checkout.
    default: .
  submodules:
    description: Which submodules to fetch, recursive or none.
    default: recursive
  token:
    description: The token that writes the comment. If it is empty, there is no comment.
    default: ${{ github.token }}
  version:
    description: The release to run. By default that of the ref after the @ in uses.
  source:
    description: The URL of the repository that has the releases. By default that of this Action.

outputs:
  cmp:
    description: The path of the program, which is not put on PATH.
    value: ${{ steps.install.outputs.cmp }}

runs:
  using: composite
  steps:
    - id: resolve
      shell: bash
      env:
        GATE_HOME: ${{ runner.temp }}/cmp
        GATE_VERSION: ${{ inputs.version }}
        GATE_REF: ${{ github.action_ref }}
        GATE_SOURCE: ${{ inputs.source }}
        GATE_OWN_SOURCE: ${{ github.server_url }}/${{ github.action_repository }}
      run: |
        GATE_SOURCE=${GATE_SOURCE:-$GATE_OWN_SOURCE} "$GITHUB_ACTION_PATH/packaging/ci/resolve.sh" >>"$GITHUB_OUTPUT"

    - id: program
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/cmp/program
        key: ${{ steps.resolve.outputs.key }}

    - if: steps.resolve.outputs.build == 'true' && steps.program.outputs.cache-hit != 'true'
      uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - id: install
      shell: bash
      env:
        GATE_HOME: ${{ runner.temp }}/cmp
      run: |
        "$GITHUB_ACTION_PATH/packaging/ci/install.sh" >>"$GITHUB_OUTPUT"

    # Each cache is saved by a step of its own, since actions/cache saves nothing in a job that fails.
    - if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/cmp/program
        key: ${{ steps.resolve.outputs.key }}

    - id: charts
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/cmp/charts
        key: cmp-charts
        restore-keys: cmp-charts-

    - id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GATE_HOME: ${{ runner.temp }}/cmp
        GATE_VALIDATION: ${{ inputs.validation }}
        GATE_FAIL_ON: ${{ inputs.fail-on }}
        GATE_LABEL: ${{ inputs.label }}
        GATE_ARGS: ${{ inputs.args }}
        GATE_SUBMODULES: ${{ inputs.submodules }}
        GATE_TOKEN: ${{ inputs.token }}
      run: |
        "$GITHUB_ACTION_PATH/packaging/ci/github.sh"

    - if: >-
        !cancelled() && steps.gate.outputs.charts != ''
        && steps.gate.outputs.charts != steps.charts.outputs.cache-matched-key
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/cmp/charts
        key: ${{ steps.gate.outputs.charts }}
