# Save as .github/workflows/triage.yml, and replace the placeholder in the last line.
name: Triage

on:
  issues:
    types: [opened, edited]
  issue_comment:
    types: [created]
  # Reads the tracker again, retrains, and saves the cache, which the runs above may only read.
  # In a public repository, GitHub switches a schedule off after 60 days without activity.
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions:
  issues: write
  # For the fixes in pull requests, releases, docs and discussions.
  contents: read
  pull-requests: read
  discussions: read

jobs:
  triage:
    # Of the comments, only a command or a reply from the reporter starts a run.
    if: >-
      github.event_name != 'issue_comment'
      || (!github.event.issue.pull_request
      && (contains(github.event.comment.body, '/dejabug')
      || github.event.comment.user.login == github.event.issue.user.login))
    runs-on: ubuntu-latest
    # One issue's runs take turns. Without `queue: max`, GitHub cancels all but the last of those that wait.
    concurrency:
      group: dejabug-${{ github.event.issue.number || 'upkeep' }}
      queue: max
    steps:
      # PLACEHOLDER: put the repository that holds your copy of dejabug, and a commit or tag of it.
      - uses: YOUR-ACCOUNT/dejabug@YOUR-COMMIT
