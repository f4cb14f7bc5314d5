# For other repositories to call: fails a pull request that slows a KEM. See docs/pull-requests.md.
name: Compare

on:
  workflow_call:
    inputs:
      kemrig-repository:
        description: The repository to install kemrig from, as OWNER/NAME.
        type: string
        required: true
      kemrig-ref:
        description: Its commit, tag or branch.
        type: string
        required: true
      schemes:
        description: Separated by spaces, as are the four lists below.
        type: string
        required: true
      variants:
        description: By default, all.
        type: string
        default: ""
      impls:
        description: Drop-ins, each as SCHEME=PATH. For a path with spaces, give one on each line.
        type: string
        default: ""
      platforms:
        description: An emulator gives the same figures however busy the runner is.
        type: string
        default: emu-a72
      compilers:
        description: By default, that of the platform.
        type: string
        default: ""
      threshold:
        description: The slowdown that fails, in percent. By default, that of kemrig compare.
        type: string
        default: ""
      directory:
        description: The workspace, within the calling repository.
        type: string
        default: .
      base:
        description: The old revision. By default, the base of the pull request or of the push.
        type: string
        default: ""
      runs-on:
        description: The runner's label.
        type: string
        default: ubuntu-24.04

permissions:
  contents: read

jobs:
  compare:
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          path: subject
          fetch-depth: 0 # for the base
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: ${{ inputs.kemrig-repository }}
          ref: ${{ inputs.kemrig-ref }}
          path: kemrig-source
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install kemrig
        shell: bash
        run: python -m pip install --quiet ./kemrig-source
      - name: Compare
        shell: bash
        env:
          # For a pull request, github.sha is its merge into the base, so the two differ by it alone.
          HEAD_SHA: ${{ github.sha }}
          BASE_SHA: ${{ inputs.base || github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
          SCHEMES: ${{ inputs.schemes }}
          VARIANTS: ${{ inputs.variants }}
          IMPLS: ${{ inputs.impls }}
          PLATFORMS: ${{ inputs.platforms }}
          COMPILERS: ${{ inputs.compilers }}
          THRESHOLD: ${{ inputs.threshold }}
          DIRECTORY: ${{ inputs.directory }}
        run: |
          options=()
          add() { # OPTION LIST: the option once for each line of the list, or if it has none, each word
            local IFS=$' \t' items item
            if [[ $2 == *$'\n'* ]]; then IFS=$'\r\n'; fi
            read -r -d '' -a items < <(printf '%s\0' "$2")
            for item in "${items[@]}"; do options+=("$1=$item"); done
          }
          add --scheme "$SCHEMES"
          add --variant "$VARIANTS"
          add --impl "$IMPLS"
          add --platform "$PLATFORMS"
          add --cc "$COMPILERS"
          add --threshold "$THRESHOLD"

          gate() {
            if [[ $BASE_SHA =~ ^0*$ ]]; then
              echo "This event has no base revision: set the input 'base'." >&2
              return 2
            fi
            cd "subject/$DIRECTORY" || return 2
            kemrig compare "${options[@]}" -- "$BASE_SHA" "$HEAD_SHA"
          }
          report=$RUNNER_TEMP/kemrig.md log=$RUNNER_TEMP/kemrig.log status=0
          gate 2>&1 >"$report" | tee "$log" || status=$?
          if [[ ! -s $report ]]; then
            { printf '## No verdict\n\n' && tail -n 40 "$log" | sed 's/^/    /'; } >"$report"
          fi
          tee -a "$GITHUB_STEP_SUMMARY" <"$report"
          exit "$status"
