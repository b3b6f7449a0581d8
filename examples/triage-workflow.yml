# Save as .github/workflows/triage.yml, and replace the placeholder in the last line.
name: Triage

on:
  issues:
    types: [opened, edited, deleted, transferred]
  issue_comment:
    types: [created]
  # Reads the whole tracker again, retrains, and keeps the cache from expiring.
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions:
  issues: write
  # Only for a checkout, which only a config file needs.
  contents: read

jobs:
  triage:
    if: >-
      github.event_name != 'issue_comment'
      || (!github.event.issue.pull_request && contains(github.event.comment.body, '/dejabug'))
    runs-on: ubuntu-latest
    # One issue's runs take turns. With one group for all, GitHub would cancel the runs that wait.
    concurrency:
      group: dejabug-${{ github.event.issue.number || 'upkeep' }}
    steps:
      # PLACEHOLDER: put the repository that holds your copy of dejabug, and a commit or tag of it.
      - uses: YOUR-ACCOUNT/dejabug@YOUR-COMMIT
