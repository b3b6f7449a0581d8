name: dejabug
description: Points a new issue to its duplicate and to the fix that worked, and suggests labels. Needs no server.
branding:
  icon: repeat
  color: orange

inputs:
  token:
    description: A token that may write the repository's issues.
    default: ${{ github.token }}
  login:
    description: The account behind the token, where the token cannot tell. For an app's token, APP-SLUG[bot].
    default: github-actions[bot]
  config:
    description: The path of a config file in the checkout. By default, every setting has its default.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install dejabug
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/dejabug-venv"
        "$RUNNER_TEMP/dejabug-venv/bin/pip" install --quiet --no-compile "$GITHUB_ACTION_PATH"

    # A cache is never overwritten, so each run saves its own and starts from the newest.
    - uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/dejabug-state
        key: dejabug-state-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: dejabug-state-

    # The issue's text is read from the event file, and never passes through a shell.
    - name: Triage
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        DEJABUG_HOME: ${{ runner.temp }}/dejabug-state
        # The workflow's own, if it has one, is for the project's database.
        DATABASE_URL: ""
        LOGIN: ${{ inputs.login }}
        CONFIG: ${{ inputs.config }}
      run: |
        "$RUNNER_TEMP/dejabug-venv/bin/dejabug" action --login "$LOGIN" ${CONFIG:+--config "$CONFIG"}

    # After a failure too, so that a long first sync goes on where it stopped.
    - if: always()
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/dejabug-state
        key: dejabug-state-${{ github.run_id }}-${{ github.run_attempt }}
