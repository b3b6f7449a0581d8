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
      uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install the pinned dependencies
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/dejabug-venv"
        "$RUNNER_TEMP/dejabug-venv/bin/pip" install --quiet --no-compile --no-deps -r "$GITHUB_ACTION_PATH/requirements.txt"

    # A cache is never overwritten, so each is saved under a new key, and a run starts from the newest.
    - uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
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
        # The embedding model is cached with the state.
        HF_HOME: ${{ runner.temp }}/dejabug-state/huggingface
        # The workflow's own, if it has one, is for the project's database.
        DATABASE_URL: ""
        LOGIN: ${{ inputs.login }}
        CONFIG: ${{ inputs.config }}
      run: |
        # -P keeps a package named "bot" in the workflow's checkout from being run instead.
        export PYTHONPATH="$GITHUB_ACTION_PATH"
        "$RUNNER_TEMP/dejabug-venv/bin/python" -P -m bot action --login "$LOGIN" ${CONFIG:+--config "$CONFIG"}

    # After a failure too, so that a long sync goes on where it stopped.
    # GitHub lets runs on issues and comments only read the cache.
    - if: always() && github.event_name != 'issues' && github.event_name != 'issue_comment'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/dejabug-state
        key: dejabug-state-${{ github.run_id }}-${{ github.run_attempt }}
