name: yarndoc lint
description: Check Oozie apps and YARN configuration, and annotate the pull request.
branding: {icon: check-circle, color: yellow}

inputs:
  paths:
    description: Files and folders to lint, one on each line.
    default: .
  base:
    description: A commit. Only what is new since it is reported, and the change itself is judged.
    default: ""
  args:
    description: Further flags, such as --nodes 10x32g:16. They are split at white space.
    default: ""
  sarif:
    description: A file to which the findings are also written as SARIF.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build yarndoc
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/yarndoc" ./cmd/yarndoc
      env:
        CGO_ENABLED: "0"
    - name: Lint
      shell: bash
      # Inputs go through the environment, so that none is read as shell code.
      env:
        LINT_PATHS: ${{ inputs.paths }}
        LINT_BASE: ${{ inputs.base }}
        LINT_ARGS: ${{ inputs.args }}
        LINT_SARIF: ${{ inputs.sarif }}
      run: |
        set -f
        flags=($LINT_ARGS)
        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$LINT_PATHS"
        if [ -n "$LINT_BASE" ]; then
          if ! git rev-parse --quiet --verify --end-of-options "$LINT_BASE^{commit}" > /dev/null; then
            git fetch --quiet --no-tags --depth=1 --end-of-options origin "$LINT_BASE"
            LINT_BASE=FETCH_HEAD
          fi
          flags+=(--base "$LINT_BASE")
        fi
        if [ -n "$LINT_SARIF" ]; then
          "$RUNNER_TEMP/yarndoc" lint "${flags[@]}" --format sarif --output "$LINT_SARIF" -- "${paths[@]}" || [ $? = 1 ]
        fi
        "$RUNNER_TEMP/yarndoc" lint "${flags[@]}" --format github -- "${paths[@]}"
