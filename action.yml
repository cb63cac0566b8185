name: QA-GPT
description: Run tickets, suites or pytest tests, and prove that the passing tests can fail.

inputs:
  command:
    description: What follows `qagpt`, without --out. It is split as a shell would, and nothing is expanded.
    required: true
  out:
    description: The folder for the results.
    default: qagpt-out
  working-directory:
    description: Where the command runs.
    default: .
  browser:
    description: Whether to install Chromium, for a runner that has none.
    default: "false"
  artifact:
    description: The name under which the results are kept with the job. Empty keeps none.
    default: qagpt

outputs:
  verdict:
    description: pass, healed, incomplete or fail. Empty if the command gave none.
    value: ${{ steps.qagpt.outputs.verdict }}
  exit-code:
    description: The command's exit code, which is also the step's.
    value: ${{ steps.qagpt.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        # The job's own Python stays first on PATH.
        update-environment: false

    - id: qagpt
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_PYTHON: ${{ steps.python.outputs.python-path }}
        ACTION_COMMAND: ${{ inputs.command }}
        ACTION_OUT: ${{ inputs.out }}
        ACTION_BROWSER: ${{ inputs.browser }}
      run: '"$ACTION_PYTHON" "$GITHUB_ACTION_PATH/action/step.py"'

    - if: ${{ !cancelled() && inputs.artifact != '' && steps.qagpt.outputs.results != '' }}
      uses: actions/upload-artifact@v5
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.qagpt.outputs.results }}
        # The hidden .qagpt folder holds review links and test secrets.
        include-hidden-files: false
